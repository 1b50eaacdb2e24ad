import { chunk, sumBy } from 'es-toolkit';
import type { Visibility } from '@/server/core/access';
import { badField, notFound, Refusal } from '@/server/core/errors';
import { type GrantedScope, isInPerson, type TenantGrant } from '@/server/core/grant';
import { MEMORY_KIND, type MemoryRow, type Summary, summaryId, summaryRow } from '@/server/core/memory';
import type { Stamp } from '@/server/core/stamp';
import { change } from './change';
import type { Database, Sql } from './database';
import { deleteMemories, memoriesMatching, putMemories } from './memory-rows';
import { readableScopes, writableScope } from './scopes';
import { memoriesOf, requireWritable } from './usage';

/** Each may hold a million characters. */
const MEMORIES_READ_AT_ONCE = 50;

/** Session names may say what a session is about, so the audit log leaves them out. */
const auditTarget = ({ visibility }: GrantedScope) => `${visibility} memories`;

async function spendQuota(sql: Sql, tenantId: string) {
  const { maxMemories } = await requireWritable(sql, tenantId);
  if (maxMemories === null || (await memoriesOf(sql, tenantId)) < maxMemories) return;
  throw new Refusal(
    'FORBIDDEN',
    `Nothing was saved: the tenant's quota is ${maxMemories.toLocaleString('en')} memories.`,
  );
}

/** Adds and deletes memories in the scopes that the Grant may write. */
export function memoryWriter(database: Database, grant: TenantGrant) {
  const scopeFor = (visibility: Visibility) => writableScope(database, grant, 'memory', visibility);

  /** In the console, a member deletes what they can see. A program deletes only what it wrote. */
  async function deleteAmong(scopeId: string | undefined, asked: { sessionId: string } | { ids: string[] }) {
    const readable = await readableScopes(database.read, grant, 'memory');
    const scopes = readable.filter((scope) =>
      scopeId ? scope.id === scopeId : ['', grant.actor.id].includes(scope.ownerId),
    );
    if (scopeId && scopes.length === 0) throw notFound('session');
    const deleted = await change(database, grant, async (sql) => {
      await requireWritable(sql, grant.tenantId);
      const counts = [];
      for (const scope of scopes) {
        const ownOnly = scope.visibility === 'team' && !(scopeId && isInPerson(grant.credential));
        const match = { ...asked, ...(ownOnly && { originId: grant.actor.id }) };
        const doomed = (await memoriesMatching(sql, scope, match)).filter(({ kind }) => kind === MEMORY_KIND);
        const { memories, summaries } = await deleteMemories(sql, scope, match);
        // A summary that the chat model wrote may repeat them, so it goes too and is written again.
        const derived =
          doomed[0] &&
          (await deleteMemories(sql, scope, { ids: [summaryId(doomed[0].repoSlug)], originId: 'system' }));
        counts.push({ scope, memories, summaries: summaries + (derived?.summaries ?? 0) });
      }
      const audit = counts
        .filter(({ memories, summaries }) => memories + summaries > 0)
        .map(({ scope, ...before }) => ({ target: auditTarget(scope), before }));
      const value = {
        deletedMemories: sumBy(counts, ({ memories }) => memories),
        deletedSummaries: sumBy(counts, ({ summaries }) => summaries),
      };
      return { value, audit };
    });
    return { ...deleted, scopes };
  }

  return {
    /** A row whose id is already stored is a retry, and gives the stored one. */
    async add(visibility: Visibility, row: MemoryRow) {
      const scope = await scopeFor(visibility);
      return change(database, grant, async (sql) => {
        const earlier = await sql.chunk.findUnique({
          where: { scopeId_id: { scopeId: scope.id, id: row.id } },
        });
        if (earlier && earlier.textHash !== row.textHash) {
          throw badField(
            'idempotencyKey',
            'idempotencyKey: it was used before, for a different memory',
            'CONFLICT',
          );
        }
        if (earlier) return { value: { scope, row: earlier as MemoryRow }, audit: [] };
        await spendQuota(sql, grant.tenantId);
        await putMemories(sql, scope, [row]);
        return { value: { scope, row }, audit: [{ target: auditTarget(scope), after: { id: row.id } }] };
      });
    },

    async summarise(
      { visibility, originId, originAgentIdentity }: Stamp,
      sessionId: string,
      summary: Omit<Summary, 'memoryCount'>,
    ) {
      const scope = await scopeFor(visibility);
      return change(database, grant, async (sql) => {
        await requireWritable(sql, grant.tenantId);
        const session = await sql.memorySession.findFirst({ where: { scopeId: scope.id, id: sessionId } });
        if (!session)
          throw badField('sessionId', `sessionId: no ${visibility} memory is in this session`, 'NOT_FOUND');
        const old = await sql.chunk.findFirst({
          where: { scopeId: scope.id, id: summaryId(sessionId) },
          select: { originId: true },
        });
        if (old && visibility === 'team' && ![originId, 'system'].includes(old.originId)) {
          throw new Refusal(
            'CONFLICT',
            'Another identity wrote the summary of this team session, and only it can replace it.',
          );
        }
        const row = summaryRow(
          { ...summary, memoryCount: session.memoryCount },
          { sessionId, originId, originName: originAgentIdentity, at: new Date() },
        );
        await putMemories(sql, scope, [row]);
        return { value: { scope, row }, audit: [{ target: auditTarget(scope), after: { summaries: 1 } }] };
      });
    },

    purgeSession: (sessionId: string, scopeId: string | undefined) => deleteAmong(scopeId, { sessionId }),

    async remove(id: string, scopeId: string | undefined) {
      const deleted = await deleteAmong(scopeId, { ids: [id] });
      if (deleted.deletedMemories + deleted.deletedSummaries === 0) throw notFound('memory');
      return deleted;
    },
  };
}

/** For the server's own summaries. It reaches all of a tenant's memory scopes, and shows none to any caller. */
export const sessionSummaries = (
  database: Database,
  grant: TenantGrant,
  scope: GrantedScope,
  sessionId: string,
) => ({
  async memories() {
    const where = { scopeId: scope.id, repoSlug: sessionId, kind: MEMORY_KIND };
    const orderBy = [{ ingestedAt: 'asc' as const }, { seq: 'asc' as const }];
    const list = await database.read.chunk.findMany({
      where,
      orderBy,
      select: { seq: true, ingestedAt: true },
    });
    async function* pages() {
      for (const seqs of chunk(
        list.map(({ seq }) => seq),
        MEMORIES_READ_AT_ONCE,
      ))
        yield await database.read.chunk.findMany({ where: { ...where, seq: { in: seqs } }, orderBy });
    }
    return { memoryCount: list.length, lastAt: list.at(-1)?.ingestedAt, pages: pages() };
  },

  /** Dropped if the session changed while the model wrote: it might repeat a memory that has been deleted. */
  save: (summary: Summary, seen: { lastAt: Date }) =>
    change(database, grant, async (sql) => {
      await requireWritable(sql, grant.tenantId);
      const where = {
        scopeId: scope.id,
        id: sessionId,
        summaryDue: true,
        lastAt: seen.lastAt,
        memoryCount: summary.memoryCount,
      };
      if ((await sql.memorySession.count({ where })) === 0) return { value: undefined, audit: [] };
      await putMemories(sql, scope, [
        summaryRow(summary, {
          sessionId,
          originId: grant.actor.id,
          originName: grant.actor.name,
          at: new Date(),
        }),
      ]);
      return { value: undefined, audit: [{ target: auditTarget(scope), after: { summaries: 1 } }] };
    }),
});

/** Ids only, of sessions that want a summary. One that an agent has summarised keeps that summary. */
export const idleSessions = ({ read }: Database, idleSince: Date) =>
  read.$queryRaw<{ id: string; scopeId: string; tenantId: string }[]>`
    SELECT s."id", s."scopeId", o."tenantId" FROM "MemorySession" s
    JOIN "Scope" o ON o."id" = s."scopeId"
    JOIN "Tenant" t ON t."id" = o."tenantId" AND t."status" = 'active'
    WHERE s."summaryDue" = ${true} AND s."lastAt" < ${idleSince} AND NOT EXISTS (
      SELECT 1 FROM "Chunk" c WHERE c."scopeId" = s."scopeId" AND c."id" = 'summary_' || s."id" AND c."originId" <> 'system')
    ORDER BY s."lastAt" LIMIT 500`;
