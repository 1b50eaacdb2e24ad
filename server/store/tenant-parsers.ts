import { uniqBy } from 'es-toolkit';
import { badField, Refusal } from '@/server/core/errors';
import type { TenantGrant } from '@/server/core/grant';
import { LIMITS } from '@/server/core/limits';
import type { PageRequest } from '@/server/core/page';
import { readManifest, type Submission } from '@/server/core/parser-package';
import { isSignedBy, packageDigest } from '@/server/core/parser-seal';
import { DAY_MS, fromNow } from '@/server/core/time';
import { change } from './change';
import { badCursor } from './cursor';
import type { Database, Sql } from './database';
import {
  addVersion,
  decide,
  described,
  faultOf,
  findParser,
  pageOfParsers,
  reachableBy,
  trustedKey,
  WITHOUT_CODE,
} from './parser-rows';
import { readableScopes, within } from './scopes';
import { requireWritable } from './usage';

async function requireTrusted(
  sql: Sql,
  tenantId: string,
  digest: string,
  { keyId, value }: NonNullable<Submission['signature']>,
) {
  const key = await trustedKey(sql, keyId, tenantId);
  if (!key) {
    const message = `The key ${keyId.slice(0, 12)} is not trusted for this tenant. Ask an operator to trust it, or submit without the signature, for review.`;
    throw badField('signature', message, 'FORBIDDEN');
  }
  if (!isSignedBy(key.publicKey, digest, value))
    throw badField(
      'signature',
      'The signature does not match: the bundle or manifest changed after signing, or another key signed it.',
    );
}

async function submit(sql: Sql, grant: TenantGrant, submission: Submission) {
  const { tenantId } = grant;
  const { signature } = submission;
  const { id: parserId } = readManifest(submission.manifest);
  const digest = packageDigest(submission);
  await requireWritable(sql, tenantId);
  if (signature) await requireTrusted(sql, tenantId, digest, signature);

  const namesakes = await sql.parser.findMany({
    where: { parserId, ...reachableBy(tenantId) },
    omit: WITHOUT_CODE,
  });
  const running = namesakes.filter(({ status }) => status === 'approved');
  if (running.length > 0 && running.every((parser) => parser.tenantId === null))
    throw badField(
      'manifest',
      `The id ${parserId} belongs to a parser that an operator installed. Choose another.`,
      'CONFLICT',
    );

  const twins = namesakes.filter((parser) => parser.digest === digest);
  // A signature does not overrule an operator who has turned these very bytes down.
  const isVouchedFor =
    signature && !twins.some(({ status }) => status === 'rejected' || status === 'revoked');
  const present = twins.find(
    (twin) =>
      twin.tenantId === tenantId &&
      (twin.status === 'approved' || (twin.status === 'pending' && !isVouchedFor)),
  );
  if (present) return { value: described(present), audit: [] };

  if (
    (await sql.parser.count({ where: { tenantId, createdAt: { gt: fromNow(-DAY_MS) } } })) >=
    LIMITS.parserSubmissionsPerDay
  )
    throw new Refusal(
      'TOO_MANY_REQUESTS',
      `A tenant may submit ${LIMITS.parserSubmissionsPerDay} parser versions a day.`,
    );
  if (isVouchedFor)
    await sql.parser.updateMany({
      where: { tenantId, digest, status: 'pending' },
      data: { status: 'superseded' },
    });
  return addVersion(sql, grant, submission, {
    tenantId,
    ...(isVouchedFor ? { origin: 'signed', status: 'approved' } : { origin: 'submitted', status: 'pending' }),
    ...(signature && { keyId: signature.keyId, signature: signature.value }),
  });
}

/** The parsers that one tenant can see. Ids are its own, so they tell it nothing of other tenants'. */
export function tenantParsers(database: Database, grant: TenantGrant) {
  const { read } = database;
  const { tenantId } = grant;
  const visible = reachableBy(tenantId);

  return {
    list: (page: PageRequest) => pageOfParsers(read, visible, page, tenantId),

    /** In order of precedence: the tenant's own before installed ones, then by id. */
    async approved() {
      const rows = await read.parser.findMany({
        where: { status: 'approved', ...visible },
        omit: WITHOUT_CODE,
        orderBy: [{ tenantId: { sort: 'asc', nulls: 'last' } }, { parserId: 'asc' }],
      });
      return uniqBy(rows, ({ parserId }) => parserId).map(described);
    },

    /** The only way to a bundle for a push. It checks approval, digest and signature again. */
    async load(id: string) {
      const parser = await findParser(read, id, visible);
      const fault = parser.status === 'approved' ? await faultOf(read, parser) : `it is ${parser.status}`;
      if (fault) return { fault };
      const pause = await read.parserPause.findFirst({ where: { tenantId, versionId: id } });
      return { source: parser.source, manifest: readManifest(parser.manifest), pause };
    },

    submit(submission: Submission) {
      if (grant.repos || grant.ceiling === 'private') {
        const message =
          'A parser applies to the whole tenant, so a token that is limited to some repos or to private content cannot submit one.';
        throw new Refusal('FORBIDDEN', message);
      }
      return change(database, grant, (sql) => submit(sql, grant, submission));
    },

    withdraw: (id: string) =>
      change(database, grant, async (sql) =>
        decide(
          sql,
          grant,
          await findParser(sql, id, { tenantId }),
          ['pending', 'approved'],
          'withdrawn',
          null,
        ),
      ),

    /** The files that a version made, among those that the caller may read. */
    async files(id: string, { cursor = '0', limit }: PageRequest) {
      const { digest } = await findParser(read, id, visible);
      if (!/^\d{1,9}$/.test(cursor)) throw badCursor();
      const scopes = (await readableScopes(read, grant, 'kb')).filter((scope) => scope.tenantId === tenantId);
      const rows = await read.file.findMany({
        where: { parserDigest: digest, OR: scopes.map(within) },
        orderBy: [{ scopeId: 'asc' }, { repoSlug: 'asc' }, { sourcePath: 'asc' }],
        skip: Number(cursor),
        take: limit + 1,
      });
      return {
        items: rows.slice(0, limit).map((file) => ({ ...file, scope: file.scopeId })),
        nextCursor: rows.length > limit ? String(Number(cursor) + limit) : null,
      };
    },
  };
}
