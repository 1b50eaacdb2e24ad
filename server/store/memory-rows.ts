// How memories change in SQL. Live writes, replay and restore all go through these.
import { intersection, uniq } from 'es-toolkit';
import type { ScopeKey } from '@/server/core/grant';
import type { MemoryMatch } from '@/server/core/journal-entry';
import { MEMORY_KIND, type MemoryRow, summaryId } from '@/server/core/memory';
import { encodeRow } from '@/server/core/rows';
import { findInSlices, inSlices, type Sql } from './database';
import { draftOf } from './journal-draft';
import { ScopeEdit } from './scope-edit';
import { ensureScope } from './scopes';
import { chunkPages } from './tables';
import { copyVectors } from './vector-rows';

/** Sets sessions' counts from their rows. Without a list, every session of the scope. */
export async function recountSessions(sql: Sql, { id: scopeId }: ScopeKey, sessionIds?: string[]) {
  async function recount(among: { in: string[] } | undefined) {
    const groups = await sql.chunk.groupBy({
      by: ['repoSlug', 'kind'],
      where: { scopeId, repoSlug: among },
      _count: true,
      _max: { ingestedAt: true },
    });
    const sessions = new Map<string, { memoryCount: number; lastAt: number; summarisedAt: number }>();
    for (const { repoSlug, kind, _count, _max } of groups) {
      const session = sessions.get(repoSlug) ?? { memoryCount: 0, lastAt: 0, summarisedAt: 0 };
      const at = Number(_max.ingestedAt);
      sessions.set(
        repoSlug,
        kind === MEMORY_KIND
          ? { ...session, memoryCount: _count, lastAt: at }
          : { ...session, summarisedAt: at },
      );
    }
    const rows = [...sessions].map(([id, { memoryCount, lastAt, summarisedAt }]) => ({
      scopeId,
      id,
      memoryCount,
      lastAt: new Date(lastAt || summarisedAt),
      summaryDue: lastAt > summarisedAt,
    }));
    await sql.memorySession.deleteMany({ where: { scopeId, id: among } });
    await inSlices(rows, (data) => sql.memorySession.createMany({ data }));
  }
  await (sessionIds ? inSlices(uniq(sessionIds), (slice) => recount({ in: slice })) : recount(undefined));
}

/** Counting a long session's rows on each new memory would cost more with every one. */
async function countOneMore(sql: Sql, scopeId: string, { repoSlug: id, ingestedAt: lastAt }: MemoryRow) {
  const { count } = await sql.memorySession.updateMany({
    where: { scopeId, id },
    data: { memoryCount: { increment: 1 }, lastAt, summaryDue: true },
  });
  if (count === 0)
    await sql.memorySession.createMany({ data: { scopeId, id, memoryCount: 1, lastAt, summaryDue: true } });
}

async function insert(sql: Sql, scope: ScopeKey, rows: MemoryRow[]) {
  const latest = new Map(rows.map((row) => [row.id, row]));
  const replaced = await findInSlices([...latest.keys()], (ids) =>
    sql.chunk.findMany({
      where: { scopeId: scope.id, id: { in: ids } },
      select: { seq: true, textHash: true },
    }),
  );
  const edit = await ScopeEdit.begin(sql, scope);
  for (const old of replaced) edit.remove(old);
  for (const row of latest.values()) edit.add(row);
  await edit.apply();
  const [only] = rows;
  if (rows.length === 1 && only?.kind === MEMORY_KIND && replaced.length === 0)
    await countOneMore(sql, scope.id, only);
  else
    await recountSessions(
      sql,
      scope,
      rows.map(({ repoSlug }) => repoSlug),
    );
}

/** A row replaces one with the same id. */
export async function putMemories(sql: Sql, scope: ScopeKey, rows: MemoryRow[]) {
  if (rows.length === 0) return;
  await insert(sql, scope, rows);
  draftOf(sql)?.add(scope, { op: 'memories.put', rows: rows.map((row) => encodeRow('chunk', row)) });
}

export const memoriesMatching = (
  sql: Sql,
  { id: scopeId }: ScopeKey,
  { ids, sessionId, originId }: MemoryMatch,
) =>
  sql.chunk.findMany({
    where: { scopeId, id: ids && { in: ids }, repoSlug: sessionId, originId },
    select: { id: true, seq: true, textHash: true, kind: true, repoSlug: true },
  });

async function remove(sql: Sql, scope: ScopeKey, match: MemoryMatch) {
  const rows = await memoriesMatching(sql, scope, match);
  const edit = await ScopeEdit.begin(sql, scope);
  for (const row of rows) edit.remove(row);
  await edit.apply();
  await recountSessions(
    sql,
    scope,
    match.sessionId ? [match.sessionId] : match.ids && rows.map(({ repoSlug }) => repoSlug),
  );
  const memories = rows.filter(({ kind }) => kind === MEMORY_KIND).length;
  return { memories, summaries: rows.length - memories };
}

/** The journal gets the match, not the rows, so a deletion also holds for rows that were lost at the time. */
export function deleteMemories(sql: Sql, scope: ScopeKey, match: MemoryMatch) {
  draftOf(sql)?.add(scope, { op: 'memories.delete', match });
  return remove(sql, scope, match);
}

/** Hands a whole scope to another owner. A session that the heir also has gets a longer name, so neither loses its summary. */
export async function moveMemories(sql: Sql, scope: ScopeKey, heirId: string, renamedAtFirst?: string[]) {
  const heir = await ensureScope(sql, { ...scope, ownerId: heirId });
  const sessionsOf = async ({ id: scopeId }: ScopeKey) =>
    (await sql.memorySession.findMany({ where: { scopeId }, select: { id: true } })).map(({ id }) => id);
  // A replay may find other sessions there, and later entries use the names that were given at first.
  const renamed = renamedAtFirst ?? intersection(await sessionsOf(scope), await sessionsOf(heir));
  const taken = new Set(renamed);
  for await (const rows of chunkPages(sql, scope.id)) {
    const moved = rows.map((row) => {
      if (!taken.has(row.repoSlug)) return row;
      const repoSlug = `${row.repoSlug}-${scope.ownerId.slice(-6)}`;
      return { ...row, repoSlug, id: row.kind === MEMORY_KIND ? row.id : summaryId(repoSlug) };
    });
    await insert(sql, heir, moved);
    await copyVectors({ sql, scope }, { sql, scope: heir }, rows);
  }
  await remove(sql, scope, {});
  draftOf(sql)?.add(scope, { op: 'memories.move', heirId, renamed });
}
