import { Refusal } from '@/server/core/errors';
import type { DeploymentGrant } from '@/server/core/grant';
import { change } from './change';
import type { Database, Sql } from './database';
import { noteDropped, removeFiles } from './file-rows';
import type { Parser } from './generated/client';
import { auditOf, findParser } from './parser-rows';
import { TEAM_OWNER } from './scopes';
import { requireUnpaused } from './usage';

/** One transaction's worth: other tenants' writes get their turn in between. */
const FILES_AT_ONCE = 200;

/** Another tenant may run the same bytes under an approval of its own, so its files do not count. */
async function reposOf(sql: Sql, { digest, tenantId }: Parser) {
  const groups = await sql.file.groupBy({
    by: ['scopeId', 'repoSlug'],
    where: { parserDigest: digest },
    _count: true,
    _sum: { chunkCount: true },
  });
  const ownApprovals = await sql.parser.findMany({
    where: { digest, status: 'approved', tenantId: { not: null } },
    select: { tenantId: true },
  });
  const scopes = await sql.scope.findMany({
    where: {
      id: { in: [...new Set(groups.map(({ scopeId }) => scopeId))] },
      tenantId: tenantId ?? { notIn: ownApprovals.flatMap((approval) => approval.tenantId ?? []) },
    },
    orderBy: { tenantId: 'asc' },
  });
  return scopes.flatMap((scope) =>
    groups
      .filter(({ scopeId }) => scopeId === scope.id)
      .map(({ repoSlug, _count, _sum }) => ({
        scope,
        repoSlug,
        files: _count,
        chunks: _sum.chunkCount ?? 0,
      })),
  );
}

/** What a parser has left in the knowledge base. Operators get counts, never paths. */
export function parserFiles(database: Database, grant: DeploymentGrant) {
  const { read } = database;
  return {
    async counts(id: string) {
      return (await reposOf(read, await findParser(read, id))).map(({ scope, repoSlug, ...counts }) => ({
        tenantId: scope.tenantId,
        repoSlug: scope.ownerId === TEAM_OWNER ? repoSlug : null,
        ...counts,
      }));
    },

    /** Either way the repos join the re-sync board, because only a push can make them whole. */
    async cleanUp(id: string, action: 'remove' | 'resync') {
      const parser = await findParser(read, id);
      const { digest, tenantId } = parser;
      if (
        await read.parser.findFirst({ where: { tenantId, digest, status: 'approved' }, select: { id: true } })
      )
        throw new Refusal('CONFLICT', 'This parser is in use. Revoke it first.');

      const repos = await reposOf(read, parser);
      for (const { scope, repoSlug, files } of repos) {
        for (let more = true; more;) {
          more = await change(database, grant, async (sql) => {
            await requireUnpaused(sql, scope.tenantId);
            await sql.repo.updateMany({
              where: { scopeId: scope.id, slug: repoSlug },
              data: { needsResync: true },
            });
            const entry = { target: auditOf(parser).target, tenantId: scope.tenantId };
            if (action === 'resync')
              return { value: false, audit: [{ ...entry, after: { filesMarked: files } }] };
            const doomed = await sql.file.findMany({
              where: { parserDigest: digest, scopeId: scope.id, repoSlug },
              take: FILES_AT_ONCE,
            });
            const after = await removeFiles(sql, scope, doomed);
            noteDropped(sql, scope, doomed);
            return { value: doomed.length === FILES_AT_ONCE, audit: [{ ...entry, after }] };
          });
        }
      }
      return { repos: repos.length, files: repos.reduce((sum, { files }) => sum + files, 0) };
    },
  };
}
