import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { codeOf, messageOf, StartupError } from '@/server/core/errors';
import { PACKAGE_ROOT } from '@/server/core/package-files';

const MIGRATIONS = join(PACKAGE_ROOT, 'prisma/migrations');

function applyMissing(database: Sqlite.Database) {
  database.exec('CREATE TABLE IF NOT EXISTS "_Migration" ("name" TEXT NOT NULL PRIMARY KEY)');
  const applied = database.prepare<[], string>('SELECT "name" FROM "_Migration"').pluck().all();
  const known = readdirSync(MIGRATIONS).sort();
  const fromTheFuture = applied.find((name) => !known.includes(name));
  if (fromTheFuture) throw new Error(`a newer Bulkhead wrote it (migration ${fromTheFuture})`);
  for (const name of known.filter((name) => !applied.includes(name))) {
    database.exec(readFileSync(join(MIGRATIONS, name, 'migration.sql'), 'utf8'));
    database.prepare('INSERT INTO "_Migration" VALUES (?)').run(name);
  }
}

/** Goes through the driver, because Prisma's own migration engine is a download. */
export function migrate(file: string) {
  let database: Sqlite.Database | undefined;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    database = new Sqlite(file);
    database.pragma('journal_mode = WAL');
    database.transaction(applyMissing).immediate(database);
  } catch (error) {
    throw new StartupError(`The database ${file} cannot be opened: ${messageOf(error)}.`);
  } finally {
    database?.close();
  }
}

/** Why the file cannot be what a deployment left behind, or undefined if it can. */
export function databaseFault(file: string): string | undefined {
  if (!existsSync(file)) return 'is missing';
  let database: Sqlite.Database | undefined;
  try {
    database = new Sqlite(file);
    if (database.pragma('quick_check(1)', { simple: true }) !== 'ok') return 'is corrupt';
    const hasTables = database.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'Tenant'").get();
    return hasTables && database.prepare('SELECT 1 FROM "Tenant"').get() ? undefined : 'is empty';
  } catch (error) {
    if (/^SQLITE_(CORRUPT|NOTADB|IOERR_SHORT)/.test(codeOf(error) ?? '')) return 'is corrupt';
    throw new StartupError(`The database ${file} cannot be opened: ${messageOf(error)}.`);
  } finally {
    database?.close();
  }
}

/** How far each journal stream had come, going by a database that is about to be replaced. Empty if it cannot say. */
export function acknowledgedSeqs(file: string): Map<string, number> {
  let database: Sqlite.Database | undefined;
  try {
    database = new Sqlite(file, { fileMustExist: true });
    // What is still in the outbox may never have been acknowledged.
    const query =
      'SELECT "stream", coalesce((SELECT min("seq") - 1 FROM "Outbox" o WHERE o."stream" = l."stream"), "seq") FROM "Ledger" l';
    return new Map(
      database
        .prepare<[], [string, number]>(query)
        .raw()
        .all()
        .filter(([, seq]) => seq > 0),
    );
  } catch {
    return new Map();
  } finally {
    database?.close();
  }
}
