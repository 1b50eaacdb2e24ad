import { pick } from 'es-toolkit';
import { type Fields, KEYS, type RegistryTable, type Table } from '@/server/core/rows';
import type { Sql } from './database';

/** What all of Prisma's models have in common, for code that treats any table alike. */
export interface AnyModel {
  findMany(query: object): Promise<Fields[]>;
  findUnique(query: object): Promise<Fields | null>;
  count(query: object): Promise<number>;
  createMany(query: { data: object[] }): Promise<unknown>;
  updateMany(query: { where: object; data: object }): Promise<{ count: number }>;
  deleteMany(query: { where: object }): Promise<unknown>;
}

export const modelOf = (sql: Sql, table: Table) => sql[table] as unknown as AnyModel;

export const keyOf = (table: RegistryTable, row: Fields): Fields => pick(row, KEYS[table]);

const PAGE_ROWS = 500;

/** For tables whose rows can be large: the column that says how large, and how much of that fills a page. */
const PAGE_SIZES: Partial<Record<Table, PageSize>> = {
  chunk: { column: 'byteCount', most: 2 ** 24 },
  vector: { column: 'windows', most: 2 ** 12 },
};

interface PageSize {
  column: string;
  most: number;
}

type Find<Row> = (query: never) => PromiseLike<Row[]>;

async function rowsThatFit(find: Find<object>, query: object, { column, most }: PageSize) {
  const sizes = await find({ ...query, select: { [column]: true }, take: PAGE_ROWS } as never);
  let total = 0;
  for (const [at, row] of sizes.entries()) {
    total += Number((row as Fields)[column]);
    if (total >= most) return at + 1;
  }
  return PAGE_ROWS;
}

/** Reads rows in the order of a column that is unique among them, at the same cost for every page. */
export async function* inPages<Row extends object>(
  find: Find<Row>,
  where: object,
  column: keyof Row & string,
  size?: PageSize,
) {
  for (let after = {}, more = true; more;) {
    const query = { where: { AND: [where, after] }, orderBy: { [column]: 'asc' } };
    const take = size ? await rowsThatFit(find, query, size) : PAGE_ROWS;
    const rows = await find({ ...query, take } as never);
    if (rows.length > 0) yield rows;
    after = { [column]: { gt: rows.at(-1)?.[column] } };
    more = rows.length === take;
  }
}

export const tablePages = (sql: Sql, table: Table, where: object, column: string) =>
  inPages(modelOf(sql, table).findMany, where, column, PAGE_SIZES[table]);

export const chunkPages = (sql: Sql, scopeId: string) =>
  inPages(sql.chunk.findMany, { scopeId }, 'seq', PAGE_SIZES.chunk);
