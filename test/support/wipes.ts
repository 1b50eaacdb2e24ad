import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { retry } from 'es-toolkit';
import { folderWith } from './folders';
import { runCli } from './server';

/** On outside engines, losing `db` is losing the tables, and losing `index` the collections too. */
export const removeFromHome = async (server, ...names) => {
  const { home, settings } = server;
  for (const name of names) rmSync(join(home, name), { recursive: true, force: true, maxRetries: 5 });
  if (names.includes('db') && settings.DATABASE_URL) await server.sql('DROP SCHEMA public CASCADE');
  if (names.includes('index') && settings.CHROMA_DATABASE) await server.databases?.emptyChroma();
};

/** Deletes a tenant's rows of one substrate behind the server's back, and so can deadlock with its indexer. */
export const wipeRows = (server, tenant, substrate, condition = 'true') =>
  retry(
    () =>
      server.sql(
        `DELETE FROM Chunk WHERE ${condition} AND scopeId IN (SELECT id FROM Scope WHERE tenantId = ? AND substrate = ?)`,
        tenant,
        substrate,
      ),
    { retries: 3, shouldRetry: ({ message }) => message.includes('deadlock') },
  );

export const restoreOnHost = (server, ...flags) =>
  runCli(['restore', '--latest', '--yes', '--json', ...flags], server.settings);

export const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());

function bytesOf(file) {
  try {
    return file.endsWith('.gz') ? gunzipSync(readFileSync(file)) : readFileSync(file);
  } catch (error) {
    // A running server's temporary files come and go.
    if (error.code === 'ENOENT') return '';
    throw error;
  }
}

/** The files whose bytes hold the text, with archives unpacked. */
export const filesHolding = (folder, text) =>
  filesUnder(folder).filter((file) => bytesOf(file).includes(text));

export const openAlerts = async ({ operator }) => {
  await operator.trpc.alerts.check.query();
  return (await operator.trpc.alerts.list.query({ status: 'open' })).items;
};

/** In SQLite's files, or in any row of PostgreSQL's. */
export async function databaseHolds(server, text) {
  if (!server.settings.DATABASE_URL) return filesHolding(join(server.home, 'db'), text).length > 0;
  const [{ dump }] = await server.sql("SELECT database_to_xml(false, false, '')::text AS dump");
  return dump.includes(text);
}

/** Copies a stopped server's database. Returns how to put that copy back. */
export async function copyDatabase(server) {
  const { home, settings } = server;
  const copy = folderWith({});
  if (settings.DATABASE_URL)
    execFileSync('pg_dump', ['--clean', '-f', join(copy, 'dump'), settings.DATABASE_URL]);
  else cpSync(join(home, 'db'), copy, { recursive: true });
  return async () => {
    if (settings.DATABASE_URL)
      return execFileSync('psql', ['-qf', join(copy, 'dump'), settings.DATABASE_URL]);
    await removeFromHome(server, 'db');
    cpSync(copy, join(home, 'db'), { recursive: true });
  };
}
