import { chunk } from 'es-toolkit';
import { giveWay } from '@/server/core/right-of-way';
import type { Engine } from './engines/engine';
import { openPostgres } from './engines/postgres';
import { placeOf } from './engines/postgres-session';
import { openSqlite } from './engines/sqlite';
import type { Journal } from './journal';
import type { DatabaseAddress } from './probe';

export type { Sql } from './engines/engine';

export interface Database extends Engine {
  /** Without one, entries wait in the outbox for a process that has it. */
  journal?: Journal | undefined;
}

export const openEngine = async ({ databaseFile, postgresUrl }: DatabaseAddress) =>
  postgresUrl ? openPostgres(placeOf(postgresUrl)) : openSqlite(databaseFile);

/** For code whose every write is one tenant's, or is to tables that nothing else writes. */
export const inLane = (database: Database, lane: string): Database => ({
  ...database,
  write: (work) => database.write(work, lane),
});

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
