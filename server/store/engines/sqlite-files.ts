// What is done to a SQLite database from outside: looking it over, and putting another in its place.
import { existsSync } from 'node:fs';
import { readdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { codeOf, messageOf, StartupError } from '@/server/core/errors';
import { syncFolder } from '@/server/core/sync-folder';
import { ACKNOWLEDGED_SEQS, type Inspection } from './inspection';
import { stateAfter } from './migrations';

const SET_ASIDE = '.set-aside-';
const SUFFIXES = ['', '-shm', '-wal'];

export function inspectSqlite(file: string): Inspection {
  const found: Inspection = { engine: 'SQLite', version: '', state: 'missing', acknowledged: new Map() };
  if (!existsSync(file)) return found;
  let database: Sqlite.Database | undefined;
  try {
    database = new Sqlite(file);
    const column = (query: string) => database?.prepare<[], string>(query).pluck().all() ?? [];
    found.version = column('SELECT sqlite_version()').join();
    const tables = column("SELECT name FROM sqlite_schema WHERE type = 'table'");
    if (tables.includes('Ledger') && tables.includes('Outbox'))
      found.acknowledged = new Map(database.prepare<[], [string, number]>(ACKNOWLEDGED_SEQS).raw().all());
    if (database.pragma('quick_check(1)', { simple: true }) !== 'ok') return { ...found, state: 'damaged' };
    const isEmpty = !tables.includes('Tenant') || column('SELECT "id" FROM "Tenant" LIMIT 1').length === 0;
    return { ...found, state: isEmpty ? 'empty' : stateAfter(column('SELECT * FROM "_Migration"')) };
  } catch (error) {
    if (/^SQLITE_(CORRUPT|NOTADB|IOERR_SHORT)/.test(codeOf(error) ?? ''))
      return { ...found, state: 'damaged' };
    throw new StartupError(`The database ${file} cannot be opened: ${messageOf(error)}.`);
  } finally {
    database?.close();
  }
}

export const deleteSqlite = (file: string) =>
  Promise.all(SUFFIXES.map((suffix) => rm(file + suffix, { force: true })));

export async function replaceSqlite(file: string, replacement: string, label: string) {
  await syncFolder(replacement);
  for (const suffix of SUFFIXES)
    if (existsSync(file + suffix)) await rename(file + suffix, file + SET_ASIDE + label + suffix);
  await rename(replacement, file);
  await syncFolder(dirname(file));
}

export async function deleteSetAside(file: string) {
  const names = (await readdir(dirname(file))).filter((name) => name.startsWith(basename(file) + SET_ASIDE));
  for (const name of names) await rm(join(dirname(file), name));
  return names.length;
}
