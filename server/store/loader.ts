import type { ScopeKey } from '@/server/core/grant';
import type { JournalHead, MemoryMatch, Operation } from '@/server/core/journal-entry';
import { KEYS, type RegistryTable, ROWS } from '@/server/core/rows';
import { queueAll } from './backlog';
import { type Database, inSlices } from './database';
import { fingerprint, type RowPage } from './dump';
import { openSqlite } from './engines/sqlite';
import { insertRows, isBulkTable } from './insert-rows';
import { ledgerOf, setLedger } from './journal-draft';
import { heldBy, recountRepos } from './losses';
import { memoriesMatching, recountSessions } from './memory-rows';
import { parseRegistryRow, replay } from './replay';
import { ensureScope, findScope } from './scopes';
import { modelOf } from './tables';

/** Fills a database from backups and the journal. Nothing that it writes is audited or journalled again. */
export function loaderOf(database: Database) {
  const { read, write } = database;

  return {
    /** Scopes get new ids, so that no record in an old index can be taken for one of theirs. */
    async load(stream: string, pages: AsyncIterable<RowPage>) {
      let scope: (ScopeKey & { version: number }) | undefined;
      for await (const { table, rows } of pages) {
        await write(async (sql) => {
          if (table in KEYS) {
            await modelOf(sql, table).createMany({
              data: rows.map((row) => parseRegistryRow(stream, table as RegistryTable, row)),
            });
          } else if (table === 'scope') {
            for (const row of rows)
              scope = await ensureScope(sql, { tenantId: stream, ...ROWS.scope.parse(row) });
          } else if (scope) {
            const into = scope;
            const data = rows.map((row) => ({
              ...ROWS[table].parse(row),
              scopeId: into.id,
              ...(table === 'chunk' && { seq: ++into.version }),
            }));
            await (isBulkTable(table)
              ? inSlices(data, (slice) => insertRows(sql, table, slice as never))
              : modelOf(sql, table).createMany({ data }));
            await sql.scope.updateMany({ where: { id: into.id }, data: { version: into.version } });
          } else {
            throw new Error(`it has ${table} rows outside any scope`);
          }
        });
      }
    },

    replay: (stream: string, operations: Operation[], head?: JournalHead) =>
      write((sql) => replay(sql, stream, operations, head)),

    /** Works out what follows from the rows. If any may be lacking, the ledger keeps its count of memories, so that it shows. */
    finish: (tenantId: string, { mayLackRows } = { mayLackRows: false }) =>
      write(async (sql) => {
        for (const scope of await sql.scope.findMany({ where: { tenantId } })) {
          await (scope.substrate === 'kb' ? recountRepos(sql, scope) : recountSessions(sql, scope));
          await sql.removal.updateMany({
            where: { scopeId: scope.id },
            data: { inChroma: scope.collectionId !== null },
          });
          if (!scope.collectionId) await queueAll(sql, scope.id, null);
        }
        const ledger = await ledgerOf(sql, undefined, tenantId);
        const held = { kb: await heldBy(sql, tenantId, 'kb'), memory: await heldBy(sql, tenantId, 'memory') };
        const missingMemories = mayLackRows ? Math.max(0, ledger.memory - held.memory) : 0;
        await setLedger(sql, tenantId, { ...ledger, kb: held.kb, memory: held.memory + missingMemories });
        return { ...held, missingMemories };
      }),

    async memoryIds(tenantId: string, ownerId: string, match: MemoryMatch) {
      const scope = await findScope(read, { tenantId, substrate: 'memory', ownerId });
      return scope ? (await memoriesMatching(read, scope, match)).map(({ id }) => id) : [];
    },

    heldBy: async (tenantId: string) =>
      (await heldBy(read, tenantId, 'kb')) + (await heldBy(read, tenantId, 'memory')),
    statusOf: async (tenantId: string) => (await read.tenant.findUnique({ where: { id: tenantId } }))?.status,
    seqOf: async (stream: string) => (await ledgerOf(read, undefined, stream)).seq,
    /** The last entry of each stream that no longer waits in the outbox, and so should be in the journal. */
    async journalledSeqs() {
      // Ledgers first, since other replicas commit meanwhile.
      const ledgers = await read.ledger.findMany();
      const waiting = await read.outbox.groupBy({
        by: ['stream'],
        where: { shippedAt: null },
        _min: { seq: true },
      });
      const firstWaiting = new Map(waiting.map(({ stream, _min }) => [stream, _min.seq]));
      return ledgers.map(({ stream, seq }) => ({
        stream,
        seq: Math.min(seq, (firstWaiting.get(stream) ?? Infinity) - 1),
      }));
    },
    hasHistory: async (chain: string) =>
      (await read.auditEvent.findFirst({ where: { chain }, select: { seq: true } })) !== null,

    /** They are not journalled, so in an older database some that were ended or spent would work again. */
    dropSessionsAndLinks: () => write((sql) => sql.session.deleteMany().then(() => sql.link.deleteMany())),

    fingerprint: (stream: string) => fingerprint(read, stream),
  };
}

export type Loader = ReturnType<typeof loaderOf>;

/** A database of its own, in which a state is built up before anything live is touched. */
export function openScratch(file: string) {
  const database = openSqlite(file, { isScratch: true });
  return { ...loaderOf(database), database, close: database.close };
}

export type Scratch = ReturnType<typeof openScratch>;
