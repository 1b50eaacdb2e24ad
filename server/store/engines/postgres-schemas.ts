// What is done to a PostgreSQL deployment's tables as a whole: migrating, looking them over, and replacing them.
import { retry } from 'es-toolkit';
import pg from 'pg';
import { codeOf, StartupError } from '@/server/core/errors';
import { Prisma } from '@/server/store/generated/client';
import type { Inspection } from './inspection';
import { inPostgresWords, MIGRATION_LOG, missingMigrations, stateAfter } from './migrations';
import { lockKey } from './postgres-locks';
import { causeOf, connectionTo, type PostgresPlace } from './postgres-session';

export const RATE_TABLE = '_Rate';
const TABLES = [...Object.values(Prisma.ModelName), '_Migration', RATE_TABLE];
const SET_ASIDE = '_set_aside_';
const LOCK_NOT_AVAILABLE = '55P03';
const OLDEST_VERSION = 14;

const quoted = pg.escapeIdentifier;
type Column = (query: string, ...values: unknown[]) => Promise<string[]>;

/** The address without its user, password and options. */
export const shownPlace = ({ url }: PostgresPlace) => url.replace(/^\w+:\/\/(.*@)?|\?.*/g, '');

async function withClient<Result>(
  place: PostgresPlace,
  work: (client: pg.Client, column: Column) => Promise<Result>,
) {
  let client: pg.Client | undefined;
  try {
    const opened = new pg.Client(connectionTo(place)).on('error', () => {});
    client = opened;
    await opened.connect();
    const column: Column = async (text, ...values) =>
      (await opened.query({ text, values, rowMode: 'array' })).rows.map(([value]) => value);
    return await work(opened, column);
  } catch (error) {
    throw new StartupError(`The database ${shownPlace(place)} cannot be opened: ${causeOf(error)}.`, {
      cause: error,
    });
  } finally {
    await client?.end();
  }
}

const tablesIn = (column: Column, schema: string) =>
  column('SELECT tablename FROM pg_tables WHERE schemaname = $1 AND tablename = ANY($2)', schema, TABLES);

async function ensureSchema(client: pg.Client, column: Column, schema: string) {
  // Even with IF NOT EXISTS, making one takes a right that a role with a schema of its own need not have.
  if ((await column('SELECT 1 FROM pg_namespace WHERE nspname = $1', schema)).length === 0)
    await client.query(`CREATE SCHEMA ${quoted(schema)}`);
}

/** One transaction behind one lock, so replicas that start together migrate once. */
const migrateOnce = (place: PostgresPlace) =>
  withClient(place, async (client, column) => {
    const [version = ''] = await column('SHOW server_version');
    if (Number.parseInt(version, 10) < OLDEST_VERSION)
      throw new Error(`it is PostgreSQL ${version}, and Bulkhead needs ${OLDEST_VERSION} or later`);
    const [encoding] = await column('SHOW server_encoding');
    if (encoding !== 'UTF8') throw new Error(`its encoding is ${encoding}, and Bulkhead needs UTF8`);
    await client.query(
      `BEGIN; SELECT pg_advisory_xact_lock(${lockKey(place, 'migration')}); SET LOCAL lock_timeout = '500ms'`,
    );
    await ensureSchema(client, column, place.schema);
    await client.query(inPostgresWords(MIGRATION_LOG));
    await client.query(inPostgresWords(missingMigrations(await column('SELECT * FROM "_Migration"'))));
    // Unlogged, so that counting a request waits for no disk.
    await client.query(`CREATE UNLOGGED TABLE IF NOT EXISTS ${quoted(RATE_TABLE)}
      (key TEXT PRIMARY KEY, points INTEGER NOT NULL, expire BIGINT); COMMIT`);
  });

/** The running replicas' queries would queue behind a migration that waits for a backup to end, so it does not. */
export const migratePostgres = (place: PostgresPlace) =>
  retry(() => migrateOnce(place), {
    delay: 2000,
    shouldRetry: (error) => codeOf(Object(error).cause) === LOCK_NOT_AVAILABLE,
  });

export const inspectPostgres = (place: PostgresPlace) =>
  withClient(place, async (client, column): Promise<Inspection> => {
    const [version = ''] = await column('SHOW server_version');
    const tables = await tablesIn(column, place.schema);
    // A commit is what acknowledges here, so the outbox counts too.
    const ledgers = tables.includes('Ledger') ? (await client.query('SELECT * FROM "Ledger"')).rows : [];
    const isEmpty =
      !tables.includes('Tenant') || (await column('SELECT 1 FROM "Tenant" LIMIT 1')).length === 0;
    return {
      engine: 'PostgreSQL',
      version,
      state: isEmpty ? 'empty' : stateAfter(await column('SELECT * FROM "_Migration"')),
      acknowledged: new Map(ledgers.map(({ stream, seq }) => [stream, Number(seq)])),
    };
  });

export const dropSchema = (place: PostgresPlace) =>
  withClient(place, (client) => client.query(`DROP SCHEMA IF EXISTS ${quoted(place.schema)} CASCADE`));

/** In one transaction. Tables that are not Bulkhead's stay where they are. */
export const replaceTables = (place: PostgresPlace, replacement: PostgresPlace, label: string) =>
  withClient(place, async (client, column) => {
    async function move(from: string, to: string) {
      for (const table of await tablesIn(column, from)) {
        await ensureSchema(client, column, to);
        await client.query(`ALTER TABLE ${quoted(from)}.${quoted(table)} SET SCHEMA ${quoted(to)}`);
      }
    }
    await client.query('BEGIN');
    await move(place.schema, place.schema + SET_ASIDE + label);
    await move(replacement.schema, place.schema);
    await client.query(`COMMIT; ANALYZE ${TABLES.map(quoted).join()}`);
  });

/** Returns the number of schemas dropped. */
export const dropSetAsideAndVacuum = (place: PostgresPlace) =>
  withClient(place, async (client, column) => {
    const prefix = place.schema + SET_ASIDE;
    const schemas = await column('SELECT nspname FROM pg_namespace WHERE starts_with(nspname, $1)', prefix);
    for (const schema of schemas) await client.query(`DROP SCHEMA ${quoted(schema)} CASCADE`);
    await client.query(`VACUUM ${TABLES.map(quoted).join()}`);
    return schemas.length;
  });
