import type { Sql } from './database';
import { Prisma } from './generated/client';

/** Their columns are plain values, and their rows are journalled, where at all, by those who write them. */
const BULK_TABLES = { chunk: 'Chunk', vector: 'Vector', file: 'File', backlog: 'Backlog' } as const;
export type BulkTable = keyof typeof BULK_TABLES;
export const isBulkTable = (table: string): table is BulkTable => table in BULK_TABLES;

type RowOf<Table extends BulkTable> =
  Prisma.TypeMap['model'][(typeof BULK_TABLES)[Table]]['operations']['createMany']['args']['data'];

/** As `createMany`, which spends most of its time compiling each call anew. Columns are those of the first row. */
export async function insertRows<Table extends BulkTable>(
  sql: Sql,
  table: Table,
  rows: Extract<RowOf<Table>, unknown[]>,
) {
  const [first] = rows;
  if (!first) return;
  const columns = Object.keys(Prisma[`${BULK_TABLES[table]}ScalarFieldEnum`]).filter(
    (column) => column in first,
  );
  const placeholders = `(${columns.map(() => '?').join()})`;
  await sql.$executeRawUnsafe(
    `INSERT INTO "${BULK_TABLES[table]}" ("${columns.join('","')}") VALUES ${rows.map(() => placeholders).join()}`,
    ...rows.flatMap((row) => columns.map((column) => Object(row)[column] ?? null)),
  );
}
