import { join } from 'node:path';
import { range } from 'es-toolkit';
import { expect, onTestFinished, test } from 'vitest';
import { folderWith } from '@/test/support/folders';
import { openSqlite } from './engines/sqlite';
import { chunkPages } from './tables';

const TEXTS = [
  'repoSlug',
  'sourcePath',
  'kind',
  'name',
  'textHash',
  'originId',
  'originName',
  'details',
  'content',
];

test('a page of chunks ends at 500 rows or at 16 MiB, and none is left out', async () => {
  const engine = openSqlite(join(folderWith({}), 'test.db'), { isScratch: true });
  onTestFinished(engine.close);
  const sizes = [...new Array(20).fill(2 ** 20), 2 ** 25, ...new Array(600).fill(1)];
  const blank = {
    ...Object.fromEntries(TEXTS.map((column) => [column, ''])),
    ordinal: 0,
    ingestedAt: new Date(),
  };
  const data = sizes.map((byteCount, seq) => ({ ...blank, scopeId: 'scope', seq, id: `${seq}`, byteCount }));
  await engine.write((sql) => sql.chunk.createMany({ data }));

  const pages = await Array.fromAsync(chunkPages(engine.read, 'scope'));
  expect(pages.map((rows) => rows.length)).toEqual([16, 5, 500, 100]);
  expect(pages.flat().map(({ seq }) => seq)).toEqual(range(sizes.length));
});
