import { PrismaBetterSqlite3 } from '@prisma/adapter-better-sqlite3';
import { chunk } from 'es-toolkit';
import pLimit from 'p-limit';
import { giveWay } from '@/server/core/right-of-way';
import { DAY_MS } from '@/server/core/time';
import { type Prisma, PrismaClient } from './generated/client';
import { Journal } from './journal';
import { migrate } from './migrate';
import { WriteQueue } from './write-queue';

export type Sql = Prisma.TransactionClient;

export interface Database {
  /** Sees committed data only, and cannot write. */
  read: Sql;
  /** Work runs one at a time, wholly or not at all, and is on disk when it resolves. */
  write<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
  /** Reads the database as it stands at the first query, however long that takes. Writes go on. */
  snapshot<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
  /** Rewrites the files, so that no deleted row lingers in them. */
  compact(): Promise<void>;
  journal: Journal | undefined;
  close(): Promise<void>;
}

export interface DatabaseOptions {
  /** Without it, entries wait in the outbox for the process that has the journal. */
  journalFolder?: string;
  /** For a copy that a crash may spoil. */
  isScratch?: boolean;
}

function connect(file: string, readonly: boolean, synchronous: 'FULL' | 'OFF') {
  class Adapter extends PrismaBetterSqlite3 {
    override async connect() {
      const connection = await super.connect();
      await connection.executeScript(
        `PRAGMA synchronous = ${synchronous}; PRAGMA journal_size_limit = 67108864;`,
      );
      return connection;
    }
  }
  return new PrismaClient({
    adapter: new Adapter({ url: `file:${file}`, readonly }),
    errorFormat: 'minimal',
  });
}

/**
 * The adapter has one connection, on which any query joins whichever transaction is open.
 * So reads get a connection of their own, and the writer is reachable only inside a transaction.
 */
export function openDatabase(file: string, { journalFolder, isScratch }: DatabaseOptions = {}): Database {
  migrate(file);
  const writer = connect(file, false, isScratch ? 'OFF' : 'FULL');
  const reader = connect(file, true, 'FULL');
  // Opened now and kept, so that a backup can still be taken after the file has been deleted.
  const snapshots = connect(file, true, 'FULL');
  const opened = journalFolder && snapshots.ledger.count().then();
  const queue = new WriteQueue<Sql>(writer);
  const oneAtATime = pLimit(1);
  return {
    read: reader,
    write: (work) => queue.write(work),
    snapshot: (work) => oneAtATime(() => snapshots.$transaction(work, { timeout: DAY_MS })),
    compact: () =>
      queue.between(async () => {
        await writer.$executeRawUnsafe('VACUUM');
        const [outcome] = await writer.$queryRawUnsafe<{ busy: unknown }[]>(
          'PRAGMA wal_checkpoint(TRUNCATE)',
        );
        if (Number(outcome?.busy) !== 0)
          throw new Error('Another program is reading the database, so its log cannot be emptied.');
      }),
    journal: journalFolder ? new Journal(journalFolder, reader) : undefined,
    async close() {
      await opened;
      await Promise.all([reader.$disconnect(), snapshots.$disconnect()]);
      await queue.between(() => writer.$disconnect());
    },
  };
}

const SLICE_ROWS = 500;
const QUICK_ROWS = 100;

/** Keeps statements under the parameter limit, and lets other requests run between them. */
export async function inSlices<Item, Result>(
  items: readonly Item[],
  run: (slice: Item[]) => PromiseLike<Result>,
  rows = SLICE_ROWS,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const slice of chunk(items, rows)) {
    if (results.length > 0 || slice.length > QUICK_ROWS) await giveWay();
    results.push(await run(slice));
  }
  return results;
}

export const findInSlices = async <Item, Row>(
  items: readonly Item[],
  find: (slice: Item[]) => PromiseLike<Row[]>,
) => (await inSlices(items, find)).flat();
