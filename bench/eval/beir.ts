import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { messageOf } from '@/server/core/errors';
import { describeIssues } from '@/server/core/names';
import { cleanFileText, decodeText } from '@/server/core/text';

const id = z.union([z.string(), z.number()]).transform(String);
const entry = z.object({ _id: id, title: z.string().nullish(), text: z.string() });
const COLUMNS = ['query-id', 'corpus-id', 'score'];

/** Reads each line that is not blank. A fault names its file and line. */
function readLines<Row>(file: string, read: (line: string, isFirst: boolean) => Row[]): Row[] {
  const lines = cleanFileText(decodeText(readFileSync(file))).split('\n');
  const first = lines.findIndex((line) => line.trim());
  return lines.flatMap((line, at) => {
    try {
      return line.trim() ? read(line.trim(), at === first) : [];
    } catch (error) {
      const cause = error instanceof z.ZodError ? describeIssues(error) : messageOf(error);
      throw new Error(`${file}, line ${at + 1}: ${cause}`);
    }
  });
}

const readEntries = (file: string) =>
  new Map(
    readLines(file, (line) => {
      const { _id, title, text } = entry.parse(JSON.parse(line));
      return [[_id, title ? `${title}\n\n${text}` : text] as const];
    }),
  );

function readJudgements(file: string, queries: Map<string, string>) {
  let header = COLUMNS;
  return readLines(file, (line, isFirst) => {
    const fields = line.split('\t').map((field) => field.trim().replace(/^"(.*)"$/, '$1'));
    if (fields.length < COLUMNS.length)
      throw new Error(`it must have ${COLUMNS.join(', ')}, with tabs between`);
    const names = fields.map((field) => field.toLowerCase().replace(/[ _]/, '-'));
    if (isFirst && COLUMNS.every((column) => names.includes(column))) {
      header = names;
      return [];
    }
    const [query = '', document = '', score = ''] = COLUMNS.map((column) => fields[header.indexOf(column)]);
    const gain = Number(score);
    if (!score || !Number.isInteger(gain))
      throw new Error(`the score ${JSON.stringify(score)} is no whole number`);
    if (!queries.has(query)) throw new Error(`queries.jsonl has no query ${JSON.stringify(query)}`);
    return gain > 0 ? [{ query, document, gain }] : [];
  });
}

/** A folder in the BEIR layout. Only queries with a relevant document count. */
export function readBeir(folder: string) {
  const documents = readEntries(join(folder, 'corpus.jsonl'));
  const texts = readEntries(join(folder, 'queries.jsonl'));
  const queries = new Map<string, { text: string; gains: Map<string, number> }>();
  for (const { query, document, gain } of readJudgements(join(folder, 'qrels/test.tsv'), texts)) {
    const judged = queries.get(query) ?? { text: texts.get(query) ?? '', gains: new Map() };
    queries.set(query, judged);
    judged.gains.set(document, gain);
  }
  if (![...queries.values()].some(({ gains }) => [...gains.keys()].some((id) => documents.has(id))))
    throw new Error(`${folder}: qrels/test.tsv judges no document of corpus.jsonl relevant.`);
  return { documents, queries: [...queries.values()] };
}
