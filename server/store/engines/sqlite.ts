import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { PrismaBetterSqlite3 } from '@prisma/adapter-better-sqlite3';
import Sqlite from 'better-sqlite3';
import pLimit from 'p-limit';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { counted } from '@/server/core/counted';
import { messageOf, StartupError } from '@/server/core/errors';
import { DAY_MS } from '@/server/core/time';
import { PrismaClient } from '@/server/store/generated/client';
import { type Engine, NO_LIMIT } from './engine';
import { Locks } from './locks';
import { MIGRATION_LOG, missingMigrations } from './migrations';
import { deleteSetAside } from './sqlite-files';
import { WriteQueue } from './write-queue';

function applyMissing(database: Sqlite.Database) {
  database.exec(MIGRATION_LOG);
  database.exec(missingMigrations(database.prepare<[], string>('SELECT * FROM "_Migration"').pluck().all()));
}

function migrate(file: string) {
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

function connect(file: string, readonly: boolean, synchronous: 'FULL' | 'OFF') {
  class Adapter extends PrismaBetterSqlite3 {
    override async connect() {
      const connection = await super.connect();
      await connection.executeScript(
        `PRAGMA synchronous = ${synchronous}; PRAGMA journal_size_limit = 67108864;`,
      );
      return connection;
    }
  }
  return new PrismaClient({
    adapter: new Adapter({ url: `file:${file}`, readonly }),
    errorFormat: 'minimal',
  });
}

/**
 * The adapter has one connection, on which any query joins whichever transaction is open.
 * So reads get a connection of their own, and the writer is reachable only inside a transaction.
 * A scratch database is one that a crash may spoil.
 */
export function openSqlite(file: string, { isScratch = false } = {}): Engine {
  migrate(file);
  const writer = connect(file, false, isScratch ? 'OFF' : 'FULL');
  const reader = connect(file, true, 'FULL');
  // Opened now and kept, so that a backup can still be taken after the file has been deleted.
  const snapshots = connect(file, true, 'FULL');
  const opened = !isScratch && snapshots.ledger.count().then();
  const queue = new WriteQueue(writer);
  const oneAtATime = pLimit(1);
  return {
    read: reader,
    write: (work) => queue.write(work),
    snapshot: (work) => oneAtATime(() => snapshots.$transaction(work, { timeout: DAY_MS })),
    glance: (work) => queue.write(work),

    scrub: () =>
      queue.between(async () => {
        await writer.$executeRawUnsafe('VACUUM');
        const [outcome] = await writer.$queryRawUnsafe<{ busy: unknown }[]>(
          'PRAGMA wal_checkpoint(TRUNCATE)',
        );
        if (Number(outcome?.busy) !== 0)
          throw new Error('Another program is reading the database, so its log cannot be emptied.');
        return `Rewritten, and the log emptied. Deleted ${counted(await deleteSetAside(file), 'file')} set aside by a recovery.`;
      }),

    containing: (contains) => ({ contains }),
    counter: (_, duration) => new RateLimiterMemory({ points: NO_LIMIT, duration }),
    locks: new Locks(),

    async close() {
      await opened;
      await Promise.all([reader.$disconnect(), snapshots.$disconnect()]);
      await queue.between(() => writer.$disconnect());
    },
  };
}
