import { sha256 } from './ids';

export const ERASURE_EVENT = 'tenant.erase';

export interface AuditFacts {
  chain: string;
  seq: number;
  at: Date;
  action: string;
  actorId: string;
  actorName: string;
  credentialId: string;
  address: string;
  requestId: string;
  target: string;
  before: string | null;
  after: string | null;
}

/** Each row's hash covers the one before it; the first row follows the empty string. */
export const auditHash = (previousHash: string, row: AuditFacts) =>
  sha256(
    JSON.stringify([
      previousHash,
      row.chain,
      row.seq,
      row.at.toISOString(),
      row.action,
      row.actorId,
      row.actorName,
      row.credentialId,
      row.address,
      row.requestId,
      row.target,
      row.before,
      row.after,
    ]),
  );
