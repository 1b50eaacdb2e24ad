// A part's text: one line of JSON for each page of rows.

import { z } from 'zod';
import { parseWithinLimits } from '@/server/core/json-limits';
import { LIMITS } from '@/server/core/limits';
import { linesOf } from '@/server/core/lines';
import { type Fields, REGISTRY_TABLES, TABLES, type Table } from '@/server/core/rows';
import type { RowPage } from '@/server/store/dump';
import type { Part } from './manifest';
import { causeOf } from './read-faults';

/** Far below what a reader takes, so that reading needs little memory however large the rows are. */
const LINE_CHARACTERS = 2 ** 22;
const MOST_ROWS_PER_LINE = 100_000;

const TABLES_OF: Record<Part['name'], readonly Table[]> = {
  registry: REGISTRY_TABLES,
  members: ['identity'],
  kb: ['scope', 'repo', 'file', 'chunk', 'vector'],
  memory: ['scope', 'chunk', 'vector'],
};

/** What a manifest counts as a part's records. */
export const recordsIn = (name: Part['name'], { table, rows }: RowPage) =>
  table === 'chunk' || name === 'registry' ? rows.length : 0;

export function* linesOfPage({ table, rows }: RowPage) {
  const held: string[] = [];
  let characters = 0;
  const takeLine = () => `{"table":"${table}","rows":[${held.splice(0).join()}]}\n`;
  for (const row of rows) {
    if (characters > LINE_CHARACTERS) {
      yield takeLine();
      characters = 0;
    }
    const json = JSON.stringify(row);
    held.push(json);
    characters += json.length;
  }
  yield takeLine();
}

const isRow = (row: unknown) => typeof row === 'object' && row !== null;

const pageSchema = z.object({
  table: z.enum(TABLES),
  rows: z.custom<Fields[]>(
    (rows) => Array.isArray(rows) && rows.length <= MOST_ROWS_PER_LINE && rows.every(isRow),
    `must be a list of at most ${MOST_ROWS_PER_LINE} rows`,
  ),
});

/** Refuses what no writer makes. The rows themselves are checked as they load. */
function checkPage(name: Part['name'], { table, rows }: RowPage, isFirst: boolean, owners: Set<unknown>) {
  if (!TABLES_OF[name].includes(table)) throw new Error(`it has ${table} rows, which no ${name} part holds`);
  // Empty pages and repeated scopes would load without end, since they break no constraint.
  if (rows.length === 0 && !(isFirst && name === 'members')) throw new Error('it has no rows');
  for (const { substrate, ownerId } of table === 'scope' ? rows : []) {
    if (substrate !== name || owners.has(ownerId))
      throw new Error('it has a scope twice, or one of another substrate');
    owners.add(ownerId);
  }
  if (table === 'chunk' && rows.some(({ sourcePath }) => (sourcePath === '') !== (name === 'memory')))
    throw new Error('it has a chunk of another substrate');
}

export async function* pagesOf(
  { name, records }: Part,
  text: AsyncIterable<Uint8Array>,
): AsyncGenerator<RowPage> {
  const owners = new Set<unknown>();
  let [number, found] = [1, 0];
  try {
    for await (const line of linesOf(text, LIMITS.backupLineBytes, { fatal: true })) {
      const page = pageSchema.parse(parseWithinLimits(line));
      checkPage(name, page, number === 1, owners);
      found += recordsIn(name, page);
      if (found > records) throw new Error(`it passes the ${records} records that the manifest states`);
      yield page;
      number += 1;
    }
  } catch (error) {
    throw new Error(`line ${number} cannot be read: ${causeOf(error)}`);
  }
  if (found < records) throw new Error(`it has ${found} of the ${records} records that the manifest states`);
}
