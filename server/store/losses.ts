import { SUBSTRATES, type Substrate } from '@/server/core/access';
import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import { keyOfFile } from '@/server/core/chunk';
import type { DeploymentGrant, ScopeKey } from '@/server/core/grant';
import { change } from './change';
import { type Database, inSlices, type Sql } from './database';
import { overFiles } from './file-rows';
import { draftOf } from './journal-draft';
import { recountSessions } from './memory-rows';
import { TEAM_OWNER } from './scopes';

export async function heldBy(sql: Sql, tenantId: string, substrate: Substrate) {
  const scopes = await sql.scope.findMany({ where: { tenantId, substrate }, select: { id: true } });
  return sql.chunk.count({ where: { scopeId: { in: scopes.map(({ id }) => id) } } });
}

/** A file that lacks any chunk goes wholly. Were it kept, the next push would skip it as unchanged. */
async function dropBrokenFiles(sql: Sql, scope: ScopeKey) {
  const where = { scopeId: scope.id };
  const groups = await sql.chunk.groupBy({ by: ['repoSlug', 'sourcePath'], where, _count: true });
  const files = await sql.file.findMany({
    where,
    select: { repoSlug: true, sourcePath: true, chunkCount: true },
  });
  const [held, listed] = [
    new Map(groups.map((group) => [keyOfFile(group), group._count])),
    new Set(files.map(keyOfFile)),
  ];
  const broken = [
    ...files.filter((file) => file.chunkCount !== (held.get(keyOfFile(file)) ?? 0)),
    ...groups.filter((group) => !listed.has(keyOfFile(group))),
  ];
  await overFiles(scope, broken, async (where) => {
    await sql.chunk.deleteMany({ where });
    await sql.file.deleteMany({ where });
  });
}

/** Sets each repo's counts from its files, and marks those that have less than they should. */
export async function recountRepos(sql: Sql, scope: ScopeKey) {
  const where = { scopeId: scope.id };
  const sums = await sql.file.groupBy({
    by: ['repoSlug'],
    where,
    _count: true,
    _sum: { chunkCount: true, byteCount: true },
  });
  const repos = await sql.repo.findMany({ where });
  const rows = [...new Set([...repos.map(({ slug }) => slug), ...sums.map(({ repoSlug }) => repoSlug)])].map(
    (slug) => {
      const [old, sum] = [
        repos.find((repo) => repo.slug === slug),
        sums.find(({ repoSlug }) => repoSlug === slug),
      ];
      const counts = {
        fileCount: sum?._count ?? 0,
        chunkCount: sum?._sum.chunkCount ?? 0,
        byteCount: sum?._sum.byteCount ?? 0,
      };
      const expected = old?.expectedChunks ?? old?.chunkCount ?? 0;
      const loss =
        expected > counts.chunkCount
          ? { expectedChunks: expected, needsResync: true }
          : { expectedChunks: null };
      return { ...where, slug, needsResync: false, pushedAt: new Date(), ...old, ...counts, ...loss };
    },
  );
  await sql.repo.deleteMany({ where });
  await inSlices(rows, (data) => sql.repo.createMany({ data }));
}

/** Compares what tenants were told is stored with what SQL holds. It returns counts, never content. */
export function lossWatch(database: Database, grant: DeploymentGrant) {
  const { read, journal } = database;

  async function shortfalls(sql: Sql) {
    // Before the first query, so that they are no newer than the counts.
    const ledgers = new Map(journal?.heads);
    const scopes = new Map(
      (await sql.scope.findMany({ select: { id: true, tenantId: true, substrate: true } })).map((scope) => [
        scope.id,
        scope,
      ]),
    );
    const held = new Map<string, number>();
    for (const { scopeId, _count } of await sql.chunk.groupBy({ by: ['scopeId'], _count: true })) {
      const key = `${scopes.get(scopeId)?.tenantId} ${scopes.get(scopeId)?.substrate}`;
      held.set(key, (held.get(key) ?? 0) + _count);
    }
    for (const ledger of await sql.ledger.findMany()) {
      if (ledger.seq >= (ledgers.get(ledger.stream)?.seq ?? 0)) ledgers.set(ledger.stream, ledger);
    }
    for (const { id } of await sql.tenant.findMany({ where: { status: 'deleted' }, select: { id: true } }))
      ledgers.delete(id);
    ledgers.delete(DEPLOYMENT_CHAIN);
    return [...ledgers].flatMap(([tenantId, ledger]) =>
      SUBSTRATES.map((substrate) => ({
        tenantId,
        substrate,
        acknowledged: ledger[substrate],
        held: held.get(`${tenantId} ${substrate}`) ?? 0,
      })),
    );
  }

  return {
    shortfalls: async () =>
      (await database.glance(shortfalls)).filter(({ held, acknowledged }) => held < acknowledged),

    /** Makes counts and ledger agree with the rows that are left. Lost files then show in their repos. */
    settle: (tenantId: string, substrate: Substrate) =>
      change(database, grant, async (sql) => {
        for (const scope of await sql.scope.findMany({ where: { tenantId, substrate } })) {
          if (substrate === 'memory') await recountSessions(sql, scope);
          else await dropBrokenFiles(sql, scope).then(() => recountRepos(sql, scope));
        }
        const held = await heldBy(sql, tenantId, substrate);
        const gone = -((await draftOf(sql)?.settle(tenantId, substrate, held)) ?? 0);
        return {
          value: undefined,
          audit: gone > 0 ? [{ target: substrate, tenantId, after: { gone, held } }] : [],
        };
      }),

    /**
     * After memories have been restored: the ledger says what is held, and `stillMissing` more,
     * so that a loss which the restore could not mend keeps its alert.
     */
    afterRestoring: (tenantId: string, stillMissing: number) =>
      change(database, grant, async (sql) => {
        for (const scope of await sql.scope.findMany({ where: { tenantId, substrate: 'memory' } }))
          await recountSessions(sql, scope);
        await draftOf(sql)?.settle(
          tenantId,
          'memory',
          (await heldBy(sql, tenantId, 'memory')) + stillMissing,
        );
        return { value: undefined, audit: [] };
      }),

    /** Stops waiting for a tenant's lost files. Their repos still ask for a whole push. */
    giveUpOnFiles: (tenantId: string) =>
      change(database, grant, async (sql) => {
        const { count } = await sql.repo.updateMany({
          where: { scope: { tenantId }, expectedChunks: { not: null } },
          data: { expectedChunks: null },
        });
        return {
          value: undefined,
          audit: count > 0 ? [{ target: 'kb', tenantId, after: { reposGivenUp: count } }] : [],
        };
      }),

    /** The repos that need a whole push. A private one's name stays its owner's. */
    async resyncBoard() {
      const rows = await read.repo.findMany({
        where: { OR: [{ needsResync: true }, { expectedChunks: { not: null } }] },
        include: { scope: { select: { tenantId: true, ownerId: true } } },
        orderBy: [{ scope: { tenantId: 'asc' } }, { slug: 'asc' }],
      });
      const remotes = await read.remote.findMany({ select: { id: true, tenantId: true, repoSlug: true } });
      return rows.map(({ scope, slug, chunkCount, expectedChunks, pushedAt }) => ({
        tenantId: scope.tenantId,
        repoSlug: scope.ownerId === TEAM_OWNER ? slug : null,
        remoteId:
          remotes.find(
            (remote) =>
              scope.ownerId === TEAM_OWNER && remote.tenantId === scope.tenantId && remote.repoSlug === slug,
          )?.id ?? null,
        chunkCount,
        expectedChunks,
        pushedAt,
      }));
    },
  };
}
