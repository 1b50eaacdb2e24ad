import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { ROWS } from '@/server/core/rows';
import { folderWith } from '@/test/support/folders';
import { MIGRATION_LOG } from './engines/migrations';
import { openSqlite } from './engines/sqlite';
import { Prisma } from './generated/client';

const columnsOf = (model) => Object.keys(Prisma[`${model}ScalarFieldEnum`]).sort();

test("the migrations make the schema's tables and columns, and a newer database is refused", async () => {
  const file = join(folderWith({}), 'test.db');
  await openSqlite(file).close();
  const database = new Sqlite(file);
  for (const model of Object.keys(Prisma.ModelName)) {
    expect(
      database
        .pragma(`table_info("${model}")`)
        .map(({ name }) => name)
        .sort(),
      model,
    ).toEqual(columnsOf(model));
  }
  database.exec(`INSERT INTO "_Migration" VALUES ('9999_future')`).close();
  expect(() => openSqlite(file)).toThrow('a newer Bulkhead wrote it');
});

test('the backup format has every column that a restore does not work out', () => {
  const workedOut = {
    scope: ['collectionId', 'epoch', 'id', 'indexError', 'tenantId', 'version'],
    chunk: ['scopeId', 'seq'],
    repo: ['scopeId'],
    file: ['scopeId'],
    vector: ['scopeId'],
  };
  for (const [table, { shape }] of Object.entries(ROWS)) {
    expect([...Object.keys(shape), ...(workedOut[table] ?? [])].sort(), table).toEqual(
      columnsOf(table[0].toUpperCase() + table.slice(1)),
    );
  }
});

test('a database with only the first migration opens with its rows', async () => {
  const file = join(folderWith({}), 'test.db');
  new Sqlite(file)
    .exec(readFileSync('prisma/migrations/0001_initial/migration.sql', 'utf8'))
    .exec(`${MIGRATION_LOG}; INSERT INTO "_Migration" VALUES ('0001_initial');
      INSERT INTO "Tenant" ("id", "name", "status", "createdAt") VALUES ('acme', 'Acme', 'active', 0);
      INSERT INTO "Scope" VALUES ('scope', 'acme', 'kb', '', 7, NULL, NULL);
      INSERT INTO "Outbox" VALUES (1, 'acme', 3, '{}')`)
    .close();
  const { read, close } = openSqlite(file);
  onTestFinished(close);
  expect([await read.scope.findMany(), await read.outbox.findMany()]).toMatchObject([
    [{ version: 7, epoch: 0 }],
    [{ seq: 3, shippedAt: null }],
  ]);
});
