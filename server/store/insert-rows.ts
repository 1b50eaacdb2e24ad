import type { Sql } from './database';
import { Prisma } from './generated/client';

/** Their columns are plain values, and their rows are journalled, where at all, by those who write them. */
const BULK_TABLES = { chunk: 'Chunk', vector: 'Vector', file: 'File', backlog: 'Backlog' } as const;
export type BulkTable = keyof typeof BULK_TABLES;
export const isBulkTable = (table: string): table is BulkTable => table in BULK_TABLES;

type RowOf<Table extends BulkTable> =
  Prisma.TypeMap['model'][(typeof BULK_TABLES)[Table]]['operations']['createMany']['args']['data'];

/** As `createMany`, which spends most of its time compiling each call anew. */
export async function insertRows<Table extends BulkTable>(
  sql: Sql,
  table: Table,
  rows: Extract<RowOf<Table>, unknown[]>,
) {
  if (rows.length === 0) return;
  const columns = Object.keys(Prisma[`${BULK_TABLES[table]}ScalarFieldEnum`]).filter((column) =>
    rows.some((row) => column in row),
  );
  const placeholders = `(${columns.map(() => '?').join()})`;
  const statement = `INSERT INTO "${BULK_TABLES[table]}" ("${columns.join('","')}") VALUES ${rows.map(() => placeholders).join()}`;
  const values = rows.flatMap((row) => columns.map((column) => Object(row)[column] ?? null));
  await sql.$executeRaw(new Prisma.Sql(statement.split('?'), values));
}
