import { sumBy } from 'es-toolkit';
import type { Substrate } from '@/server/core/access';
import { keyOfFile } from '@/server/core/chunk';
import type { DeploymentGrant, ScopeKey } from '@/server/core/grant';
import { type Fields, KEYS, type RegistryTable } from '@/server/core/rows';
import { change } from './change';
import type { Database, Sql } from './database';
import { registryPages, rowsOfStream } from './dump';
import { copyFiles, removeFiles, storedFiles } from './file-rows';
import { draftOf, ledgerOf } from './journal-draft';
import type { Scratch } from './loader';
import { deleteMemories, putMemories } from './memory-rows';
import { ensureScope, findScope } from './scopes';
import { chunkPages, inPages, modelOf } from './tables';
import { copyVectors } from './vector-rows';

export interface MergeTerms {
  jobId: string;
  /** Counts, and changes nothing. */
  isPreview: boolean;
  /** Also removes the memories that the scratch database lacks. */
  isExact: boolean;
  /** Removes the files that it lacks and that have not been pushed since then. */
  dropFilesBefore?: Date | undefined;
  /** Replays what has been journalled since into the scratch database, and says up to which entry. */
  catchUp?(): Promise<number>;
  onProgress(rows: number): void;
}

/** Brings one tenant's live data to what a scratch database holds, in short transactions. Running it again finishes it. */
export function merger(
  database: Database,
  grant: DeploymentGrant,
  scratch: Scratch,
  tenantId: string,
  terms: MergeTerms,
) {
  const [live, source] = [database.read, scratch.database.read];

  async function apply(after: Record<string, number>, work: (sql: Sql) => Promise<unknown>) {
    if (terms.isPreview || Object.values(after).every((count) => count === 0)) return;
    await change(database, grant, async (sql) => {
      Object.assign(draftOf(sql) ?? {}, { job: terms.jobId });
      await work(sql);
      // A job that has been cut off stops here, before it commits.
      terms.onProgress(0);
      return { value: undefined, audit: [{ target: terms.jobId, tenantId, after }] };
    });
  }

  /** Each scope of one side, with its counterpart on the other. */
  async function pairs(one: Sql, other: Sql, substrate: Substrate) {
    const scopes = await one.scope.findMany({ where: { tenantId, substrate } });
    return Promise.all(scopes.map(async (scope) => [scope, await findScope(other, scope)] as const));
  }

  async function memoriesAmong(sql: Sql, scope: ScopeKey | null, rows: { id: string }[]) {
    const where = { scopeId: scope?.id ?? '', id: { in: rows.map(({ id }) => id) } };
    const found = await sql.chunk.findMany({ where, select: { id: true, textHash: true, details: true } });
    return new Map(found.map(({ id, textHash, details }) => [id, textHash + details]));
  }

  async function* filePages(sql: Sql, { id: scopeId }: ScopeKey) {
    for (const { repoSlug } of await sql.file.groupBy({ by: ['repoSlug'], where: { scopeId } })) {
      yield* inPages(sql.file.findMany, { scopeId, repoSlug }, 'sourcePath');
    }
  }

  /** A row that someone removes meanwhile would look lost, so the write holds only if nothing has been journalled since the comparison. */
  async function restoreRows(table: RegistryTable, column: string, where: object) {
    async function findGone() {
      const present = new Set((await modelOf(live, table).findMany({ where })).map((row) => row[column]));
      const gone = (await modelOf(source, table).findMany({ where })).filter(
        (row) => !present.has(row[column]),
      );
      return gone.map((row): Fields => (table === 'token' ? { ...row, repos: row.repos ?? undefined } : row));
    }
    for (let gone = await findGone(); ;) {
      if (terms.isPreview || gone.length === 0) return gone.length;
      const seq = await terms.catchUp?.();
      gone = await findGone();
      const isWritten = await change(database, grant, async (sql) => {
        if (seq !== undefined && seq !== (await ledgerOf(sql, database.journal, tenantId)).seq)
          return { value: false, audit: [] };
        await modelOf(sql, table).createMany({ data: gone });
        if (table === 'auditEvent') for (const row of gone) draftOf(sql)?.put(table, row);
        // Its audit row waits until the chain that it would extend is whole again.
        return { value: true, audit: [] };
      });
      if (isWritten) return gone.length;
    }
  }

  return {
    /** Adds only rows that are gone. What survives, such as a revocation, is never rewound. */
    async registry() {
      let restored = 0;
      for await (const { table, rows } of registryPages(source, tenantId)) {
        const column = KEYS[table].at(-1) as string;
        restored += await restoreRows(table, column, {
          AND: [rowsOfStream(table, tenantId), { [column]: { in: rows.map((row) => row[column]) } }],
        });
      }
      await apply({ registryRows: restored }, async () => {});
      return restored;
    },

    async memories() {
      const counts = { restored: 0, removed: 0 };
      for (const [scope, counterpart] of await pairs(source, live, 'memory')) {
        for await (const rows of chunkPages(source, scope.id)) {
          const present = await memoriesAmong(live, counterpart, rows);
          const wanted = rows.filter(({ id, textHash, details }) =>
            terms.isExact ? present.get(id) !== textHash + details : !present.has(id),
          );
          await apply({ memoriesRestored: wanted.length }, async (sql) => {
            const to = await ensureScope(sql, scope);
            await putMemories(sql, to, wanted);
            await copyVectors({ sql: source, scope }, { sql, scope: to }, wanted);
          });
          counts.restored += wanted.length;
          terms.onProgress(rows.length);
        }
      }
      for (const [scope, counterpart] of terms.isExact ? await pairs(live, source, 'memory') : []) {
        for await (const rows of chunkPages(live, scope.id)) {
          const kept = await memoriesAmong(source, counterpart, rows);
          const ids = rows.map(({ id }) => id).filter((id) => !kept.has(id));
          await apply({ memoriesRemoved: ids.length }, (sql) => deleteMemories(sql, scope, { ids }));
          counts.removed += ids.length;
        }
      }
      return counts;
    },

    /** A file that is there is never replaced: it is at least as new as the backup's. */
    async files() {
      const counts = { restored: 0, removed: 0 };
      const chunksIn = (files: { chunkCount: number }[]) => sumBy(files, ({ chunkCount }) => chunkCount);
      for (const [scope, counterpart] of await pairs(source, live, 'kb')) {
        for await (const files of filePages(source, scope)) {
          const present = counterpart ? await storedFiles(live, counterpart, files) : new Map();
          const wanted = files.filter((file) => !present.has(keyOfFile(file)));
          await apply({ filesRestored: wanted.length }, async (sql) =>
            copyFiles({ sql: source, scope }, { sql, scope: await ensureScope(sql, scope) }, wanted),
          );
          counts.restored += chunksIn(wanted);
          terms.onProgress(chunksIn(files));
        }
        if (!terms.isPreview) await database.write((sql) => markRepos(sql, scope));
      }
      const { dropFilesBefore } = terms;
      for (const [scope, counterpart] of dropFilesBefore ? await pairs(live, source, 'kb') : []) {
        for await (const files of filePages(live, scope)) {
          const kept = counterpart ? await storedFiles(source, counterpart, files) : new Map();
          const unwanted = files.filter(
            (file) => !kept.has(keyOfFile(file)) && dropFilesBefore && file.updatedAt < dropFilesBefore,
          );
          await apply({ filesRemoved: unwanted.length }, (sql) => removeFiles(sql, scope, unwanted));
          counts.removed += chunksIn(unwanted);
        }
      }
      return counts;
    },
  };

  /** A repo that is whole again leaves the re-sync board; one that the backup could not make whole joins it. */
  async function markRepos(sql: Sql, from: ScopeKey) {
    const { id: scopeId } = await ensureScope(sql, from);
    for (const wanted of await source.repo.findMany({ where: { scopeId: from.id } })) {
      const where = { scopeId_slug: { scopeId, slug: wanted.slug } };
      const repo = await sql.repo.findUnique({ where });
      const expected = wanted.expectedChunks ?? wanted.chunkCount;
      const isWhole = (repo?.chunkCount ?? 0) >= expected && !repo?.expectedChunks;
      const marks = isWhole
        ? { needsResync: wanted.needsResync && repo?.needsResync === true }
        : { needsResync: true, expectedChunks: repo?.expectedChunks ?? expected };
      await sql.repo.upsert({
        where,
        update: marks,
        create: { ...wanted, scopeId, fileCount: 0, chunkCount: 0, byteCount: 0, ...marks },
      });
    }
  }
}
