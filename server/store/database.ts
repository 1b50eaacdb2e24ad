import { setImmediate } from 'node:timers/promises';
import { PrismaBetterSqlite3 } from '@prisma/adapter-better-sqlite3';
import { chunk } from 'es-toolkit';
import pLimit from 'p-limit';
import { type Prisma, PrismaClient } from './generated/client';
import { migrate } from './migrate';

export type Sql = Prisma.TransactionClient;

export interface Database {
  /** Sees committed data only, and cannot write. */
  read: Sql;
  /** Transactions run one at a time and are on disk when they resolve. */
  write<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

class DurableSqlite extends PrismaBetterSqlite3 {
  override async connect() {
    const connection = await super.connect();
    await connection.executeScript('PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864;');
    return connection;
  }
}

const LONGEST_TRANSACTION_MS = 10 * 60_000;

/**
 * The adapter has one connection, on which any query joins whichever transaction is open.
 * So reads get a connection of their own, and the writer is reachable only inside a transaction.
 */
export function openDatabase(file: string): Database {
  migrate(file);
  const connect = (readonly: boolean) =>
    new PrismaClient({
      adapter: new DurableSqlite({ url: `file:${file}`, readonly }),
      errorFormat: 'minimal',
    });
  const writer = connect(false);
  const reader = connect(true);
  const inTurn = pLimit(1);
  return {
    read: reader,
    write: (work) => inTurn(() => writer.$transaction(work, { timeout: LONGEST_TRANSACTION_MS })),
    async close() {
      await reader.$disconnect();
      await inTurn(() => writer.$disconnect());
    },
  };
}

const SLICE_ROWS = 500;

/** Keeps statements under the parameter limit, and lets other requests run between them. */
export async function inSlices<Item, Result>(
  items: readonly Item[],
  run: (slice: Item[]) => PromiseLike<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const slice of chunk(items, SLICE_ROWS)) {
    if (results.length > 0) await setImmediate();
    results.push(await run(slice));
  }
  return results;
}

export const findInSlices = async <Item, Row>(
  items: readonly Item[],
  find: (slice: Item[]) => PromiseLike<Row[]>,
) => (await inSlices(items, find)).flat();
