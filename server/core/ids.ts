import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { jsonPieces } from './json-pieces';

export const sha256 = (data: string | Uint8Array) => createHash('sha256').update(data).digest('hex');

/** Takes as long wherever the two differ, and whatever their lengths. */
export const isSameSecret = (sent: string, expected: string) =>
  timingSafeEqual(Buffer.from(sha256(sent)), Buffer.from(sha256(expected)));

/** Row ids are random, so that none tells a tenant how busy the others are. */
export const randomId = (prefix: string) => `${prefix}_${randomBytes(12).toString('hex')}`;

/** Stands for a raw entry, so that a client can ask what the server has without sending it. */
export function entryHash({ repoSlug, ...entry }: Record<string, unknown>) {
  const hash = createHash('sha256');
  for (const piece of jsonPieces(entry)) hash.update(piece);
  return hash.digest('hex');
}

interface Owner {
  tenantId: string;
  repoSlug: string;
}

interface Hashable {
  kind: string;
  name: string;
  sourcePath: string;
  hashInputs: readonly string[];
}

/** Tenant and repo come first and from the stamp, even when `hashInputs` names them. */
function contentHash({ tenantId, repoSlug }: Owner, record: Hashable): string {
  const values = new Map<string, unknown>(Object.entries({ ...record, tenantId, repoSlug }));
  const fields = ['tenantId', 'repoSlug', ...record.hashInputs];
  return sha256(JSON.stringify(Object.fromEntries(fields.map((field) => [field, values.get(field)]))));
}

export function chunkId(owner: Owner, record: Hashable): string {
  return sha256(
    JSON.stringify({
      tenantId: owner.tenantId,
      repoSlug: owner.repoSlug,
      hash: contentHash(owner, record),
      type: record.kind,
      name: record.name,
      source: record.sourcePath,
    }),
  );
}
