import { Refusal } from '@/server/core/errors';
import type { Engine } from './engines/engine';
import { Locks } from './engines/locks';
import { openPostgres } from './engines/postgres';
import { PostgresArbiter } from './engines/postgres-locks';
import { dropSchema, replaceTables } from './engines/postgres-schemas';
import { placeOf } from './engines/postgres-session';
import { openSqlite } from './engines/sqlite';
import { deleteSqlite, replaceSqlite } from './engines/sqlite-files';
import type { DatabaseAddress } from './probe';

interface Replacement {
  open(): Promise<Engine>;
  /** Puts it in the live one's place, which is set aside under the label. */
  install(label: string): Promise<unknown>;
  discard(): Promise<unknown>;
}

/** A new database beside the live one: another file in SQLite, another schema in PostgreSQL. */
export function replacementFor({ databaseFile, postgresUrl }: DatabaseAddress): Replacement {
  if (postgresUrl) {
    const live = placeOf(postgresUrl);
    const building = { ...live, schema: `${live.schema}_restoring` };
    return {
      open: () => openPostgres(building),
      install: (label) => replaceTables(live, building, label),
      discard: () => dropSchema(building),
    };
  }
  const building = `${databaseFile}.restoring`;
  return {
    open: async () => openSqlite(building, { isScratch: true }),
    install: (label) => replaceSqlite(databaseFile, building, label),
    discard: () => deleteSqlite(building),
  };
}

/** For work that no replica may run beside. SQLite's one server is kept out by the lock on its home. */
export async function withServersOut<Result>({ postgresUrl }: DatabaseAddress, work: () => Promise<Result>) {
  const arbiter = postgresUrl ? new PostgresArbiter(placeOf(postgresUrl)) : undefined;
  const locks = new Locks(arbiter);
  try {
    return await locks.alone(async (isAlone) => {
      if (!isAlone)
        throw new Refusal('CONFLICT', 'A server is using this database. Stop every replica first.');
      return work();
    });
  } finally {
    arbiter?.close();
  }
}
