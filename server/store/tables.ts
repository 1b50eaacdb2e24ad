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

/** Reads rows in the order of a column that is unique among them, at the same cost for every page. */
export async function* inPages<Row extends object>(
  find: (query: never) => PromiseLike<Row[]>,
  where: object,
  column: keyof Row & string,
) {
  for (let after = {}, more = true; more; ) {
    const rows = await find({
      where: { AND: [where, after] },
      orderBy: { [column]: 'asc' },
      take: PAGE_ROWS,
    } as never);
    if (rows.length > 0) yield rows;
    after = { [column]: { gt: rows.at(-1)?.[column] } };
    more = rows.length === PAGE_ROWS;
  }
}
