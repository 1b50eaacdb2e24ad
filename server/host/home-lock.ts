import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { codeOf, messageOf, StartupError } from '@/server/core/errors';

/** Returns how to let go. It is the system's file lock, through SQLite, so even `kill -9` leaves none behind. */
export function lockHome(home: string, otherWay: string) {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    const lock = new Sqlite(join(home, 'lock'), { timeout: 0 });
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return () => lock.close();
  } catch (error) {
    if (codeOf(error) === 'SQLITE_BUSY') {
      throw new StartupError(`Another Bulkhead is running on ${home}. Stop it, or ${otherWay}.`);
    }
    throw new StartupError(`Bad setting BULKHEAD_HOME: ${messageOf(error)}.`);
  }
}
