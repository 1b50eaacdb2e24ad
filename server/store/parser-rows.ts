import { attempt } from 'es-toolkit';
import { notFound, Refusal } from '@/server/core/errors';
import type { Grant } from '@/server/core/grant';
import { randomId } from '@/server/core/ids';
import { type PageRequest, toPage } from '@/server/core/page';
import { type ParserPackage, type ParserStatus, readManifest } from '@/server/core/parser-package';
import { isSignedBy, packageDigest } from '@/server/core/parser-seal';
import type { AuditEntry } from './change';
import { cursorOf, olderThan } from './cursor';
import type { Sql } from './database';
import type { Parser, Prisma, PublisherKey } from './generated/client';

export const WITHOUT_CODE = { source: true, samples: true } as const;
type Listed = Omit<Parser, keyof typeof WITHOUT_CODE>;

/** A tenant's own parsers, and those installed for all. */
export const reachableBy = (tenantId: string) => ({ OR: [{ tenantId }, { tenantId: null }] });

const nameOf = ({ actor }: Grant) => actor.email ?? actor.name;
export const tenantsOf = (key: PublisherKey): string[] => JSON.parse(key.tenants);

/** A row whose manifest is damaged is still listed, so that it can be revoked. */
export function described<Row extends Listed>(row: Row) {
  const [, manifest] = attempt(() => readManifest(row.manifest));
  return { ...row, patterns: manifest?.patterns ?? [], description: manifest?.description ?? null };
}

export async function findParser(sql: Sql, id: string, within: Prisma.ParserWhereInput = {}) {
  const parser = await sql.parser.findFirst({ where: { id, ...within } });
  if (!parser) throw notFound('parser');
  return parser;
}

/** With a `tenantId`, only that tenant's pauses are shown. */
export async function pageOfParsers(
  sql: Sql,
  where: Prisma.ParserWhereInput,
  { cursor, limit }: PageRequest,
  tenantId?: string,
) {
  const rows = await sql.parser.findMany({
    where: { AND: [where, olderThan('createdAt', cursor)] },
    omit: WITHOUT_CODE,
    orderBy: [{ createdAt: 'desc' }, { id: 'desc' }],
    take: limit + 1,
  });
  const pauses = await sql.parserPause.findMany({
    where: { tenantId, versionId: { in: rows.map(({ id }) => id) } },
  });
  const items = rows.map((row) => ({
    ...described(row),
    pauses: pauses.filter(({ versionId }) => versionId === row.id),
  }));
  return toPage(items, limit, ({ createdAt, id }) => cursorOf(createdAt, id));
}

/** A key that is trusted for other tenants looks unknown. */
export async function trustedKey(sql: Sql, id: string | null, tenantId: string | null) {
  const key = id ? await sql.publisherKey.findUnique({ where: { id } }) : null;
  return key && tenantId && tenantsOf(key).includes(tenantId) ? key : null;
}

/** Why a stored package is not the one that was submitted or signed, if it is not. */
export async function faultOf(sql: Sql, parser: Parser) {
  const [, manifest] = attempt(() => readManifest(parser.manifest));
  if (packageDigest(parser) !== parser.digest || manifest?.id !== parser.parserId)
    return 'its bundle or manifest does not match its digest';
  if (parser.origin !== 'signed') return null;
  const key = await trustedKey(sql, parser.keyId, parser.tenantId);
  if (!key) return 'its publisher key is not trusted';
  return isSignedBy(key.publicKey, parser.digest, parser.signature ?? '')
    ? null
    : 'its signature does not match';
}

export const auditOf = ({
  tenantId,
  parserId,
  version,
  digest,
  origin,
  status,
  reason,
}: Listed): AuditEntry => ({
  target: `${parserId} ${version}`,
  tenantId,
  after: { digest, origin, status, ...(reason && { reason }) },
});

/** Each parser has at most one approved version and one pending, so entering either state ends the one before. */
async function makeRoom(
  sql: Sql,
  { tenantId, parserId }: Pick<Parser, 'tenantId' | 'parserId'>,
  status: ParserStatus,
) {
  if (status !== 'approved' && status !== 'pending') return;
  const where = { tenantId, parserId, status };
  const ended = await sql.parser.findMany({ where, select: { id: true } });
  await sql.parserPause.deleteMany({ where: { versionId: { in: ended.map(({ id }) => id) } } });
  await sql.parser.updateMany({ where, data: { status: 'superseded' } });
}

export async function addVersion(
  sql: Sql,
  grant: Grant,
  { manifest, source, samples }: ParserPackage,
  terms: Pick<Parser, 'tenantId' | 'origin' | 'status'> & { keyId?: string; signature?: string },
) {
  const { id: parserId, version } = readManifest(manifest);
  await makeRoom(sql, { tenantId: terms.tenantId, parserId }, terms.status);
  const createdAt = new Date();
  const parser = await sql.parser.create({
    data: {
      id: randomId('parser'),
      ...{ parserId, version, manifest, source, createdAt },
      digest: packageDigest({ manifest, source }),
      samples: JSON.stringify(samples),
      submitterId: grant.actor.id,
      submitterName: nameOf(grant),
      approvedAt: terms.status === 'approved' ? createdAt : null,
      ...terms,
    },
  });
  return { value: described(parser), audit: [auditOf(parser)] };
}

/** Moves a version on from one of the states in `from`. */
export async function decide(
  sql: Sql,
  grant: Grant,
  parser: Listed,
  from: ParserStatus[],
  status: ParserStatus,
  reason: string | null,
) {
  if (!from.includes(parser.status))
    throw new Refusal('CONFLICT', `This version is ${parser.status}, so it cannot be ${status}.`);
  await makeRoom(sql, parser, status);
  await sql.parserPause.deleteMany({ where: { versionId: parser.id } });
  const decidedAt = new Date();
  const decided = await sql.parser.update({
    where: { id: parser.id },
    data: {
      status,
      reason,
      decidedAt,
      decidedBy: nameOf(grant),
      ...(status === 'approved' && { approvedAt: decidedAt }),
    },
  });
  return { value: described(decided), audit: [{ ...auditOf(decided), before: { status: parser.status } }] };
}

/** Asked inside the writing transaction, so that nothing of a parser's lands after its revocation. */
export async function requireStillApproved(sql: Sql, tenantId: string, digests: string[]) {
  for (const digest of digests) {
    if ((await sql.parser.count({ where: { digest, status: 'approved', ...reachableBy(tenantId) } })) === 0)
      throw new Refusal('CONFLICT', 'A parser was stopped or replaced while this push used it.');
  }
}
