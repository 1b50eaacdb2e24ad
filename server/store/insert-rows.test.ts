import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openSqlite } from './engines/sqlite';
import { insertRows } from './insert-rows';

const ROWS = {
  File: {
    repoSlug: "'); DROP TABLE File; -- ?",
    sourcePath: '2027-01-02T03:04:05.000Z',
    digest: '{"prisma__type":"bytes","prisma__value":"AA=="}',
    batchRevision: '007',
    parserDigest: null,
    chunkCount: 2 ** 31 - 1,
    byteCount: 0,
    updatedAt: new Date(1_800_000_000_120),
  },
  Vector: { textHash: '1e3', model: '数据', windows: 1, data: Uint8Array.of(9, 0, 255, 1).subarray(1) },
};

test.each(Object.entries(ROWS))('a %s row is stored just as Prisma stores it', async (model, row) => {
  const folder = mkdtempSync(join(tmpdir(), 'bulkhead-test-'));
  const database = openSqlite(join(folder, 'test.db'));
  onTestFinished(() => database.close().then(() => rmSync(folder, { recursive: true })));
  const table = model.toLowerCase();
  await database.write(async (sql) => {
    await sql[table].createMany({ data: [{ ...row, scopeId: 'prisma' }] });
    await insertRows(sql, table, [{ ...row, scopeId: 'own' }]);
  });
  const literals = Object.keys(row).map((column) => `quote("${column}") AS "${column}"`);
  const [one, other] = await database.read.$queryRawUnsafe(`SELECT ${literals.join()} FROM "${model}"`);
  expect(other).toEqual(one);
});
