import { auditHash } from '@/server/core/audit';
import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import type { DeploymentGrant, TenantGrant } from '@/server/core/grant';
import type { Database, Sql } from './database';
import { Draft } from './journal-draft';

export interface AuditEntry {
  target: string;
  /** Operators read these, so they hold no content, paths or secrets. */
  before?: object;
  after?: object;
  /** Names the chain when a deployment-wide Grant changes one tenant. */
  tenantId?: string | null;
}

const asJson = (value: object | undefined) =>
  value ? JSON.stringify(value, (_, field) => (typeof field === 'bigint' ? Number(field) : field)) : null;

async function append(draft: Draft, grant: DeploymentGrant | TenantGrant, action: string, entry: AuditEntry) {
  const { sql } = draft;
  const chain = grant.tenantId ?? entry.tenantId ?? DEPLOYMENT_CHAIN;
  const head = await sql.auditEvent.findFirst({
    where: { chain },
    orderBy: { seq: 'desc' },
    select: { seq: true, hash: true },
  });
  const facts = {
    chain,
    seq: (head?.seq ?? 0) + 1,
    at: new Date(),
    action,
    actorId: grant.actor.id,
    actorName: grant.actor.email ?? grant.actor.name,
    credentialId: grant.credential.id,
    address: grant.request.address,
    requestId: grant.request.id,
    target: entry.target,
    before: asJson(entry.before),
    after: asJson(entry.after),
  };
  const row = { ...facts, hash: auditHash(head?.hash ?? '', facts) };
  await sql.auditEvent.createMany({ data: row });
  draft.put('auditEvent', row);
}

/**
 * Commits a change together with its audit rows and journal entries, and resolves once the journal has them.
 * Work that found nothing to change returns no audit rows; it waits for the journal too, as it may be a retry.
 */
export async function change<Value>(
  database: Database,
  grant: DeploymentGrant | TenantGrant,
  work: (sql: Sql) => Promise<{ value: Value; audit: AuditEntry[] }>,
): Promise<Value> {
  const action = grant.event;
  if (!action) throw new Error('This operation declares no audit event, so it may not change anything.');
  const { value, heads } = await database.write(async (untracked) => {
    const draft = new Draft(untracked, database.journal);
    const { value, audit } = await work(draft.sql);
    for (const entry of audit) await append(draft, grant, action, entry);
    return { value, heads: await draft.commit(grant.tenantId) };
  }, grant.tenantId);
  await database.journal?.confirm(heads);
  return value;
}
