import { stringify } from 'csv-stringify/sync';
import { z } from 'zod';
import type { Page } from '@/server/core/page';
import { paged } from './schemas';

export const csvPaging = paged(5000, 5000);

export const csvPage = z.object({
  csv: z.string().describe('Only the first page has a header, so the pages join into one file.'),
  nextCursor: z.string().nullable(),
});

/** Cells that a spreadsheet would run as a formula get a leading apostrophe. */
export const asCsv = <Row extends object>(
  { items, nextCursor }: Page<Row>,
  columns: (keyof Row & string)[],
  cursor: string | undefined,
) => ({
  csv: stringify(items, {
    columns,
    header: !cursor,
    bom: !cursor,
    escape_formulas: true,
    // Where the separator is a semicolon or a tab, an unquoted one would start a new cell.
    quoted_string: true,
    record_delimiter: 'windows',
    cast: { date: (date) => date.toISOString(), boolean: String },
  }),
  nextCursor,
});
