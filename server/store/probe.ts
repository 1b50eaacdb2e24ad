import type { Settings } from '@/server/core/settings';
import { inspectPostgres, shownPlace } from './engines/postgres-schemas';
import { placeOf } from './engines/postgres-session';
import { inspectSqlite } from './engines/sqlite-files';

export type DatabaseAddress = Pick<Settings, 'databaseFile' | 'postgresUrl'>;

/** For people: it holds no credential. */
export const shownAddress = ({ databaseFile, postgresUrl }: DatabaseAddress) =>
  postgresUrl ? shownPlace(placeOf(postgresUrl)) : databaseFile;

/** Looks at the database and changes nothing. One that cannot be reached throws a `StartupError`. */
export const probeDatabase = async ({ databaseFile, postgresUrl }: DatabaseAddress) =>
  postgresUrl ? inspectPostgres(placeOf(postgresUrl)) : inspectSqlite(databaseFile);
