import { spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { AdminClient } from 'chromadb';
import { retry } from 'es-toolkit';
import getPort from 'get-port';
import { hasPostgres, newDatabase, startPostgres } from './postgres';

/** With `TEST_ENGINES=external`, every test's server runs on PostgreSQL and on the `chroma` that is on the PATH. */
export const isExternal = process.env.TEST_ENGINES === 'external';

/** Without the npm package's `chroma` command, which needs a newer glibc than some systems have. */
export const SYSTEM_PATH = process.env.PATH.split(delimiter)
  .filter((folder) => !folder.includes('node_modules'))
  .join(delimiter);
const env = { ...process.env, PATH: SYSTEM_PATH };

async function startChromaCommand() {
  const folder = mkdtempSync(join(tmpdir(), 'bulkhead-chroma-'));
  const port = await getPort({ host: '127.0.0.1' });
  const url = `http://127.0.0.1:${port}`;
  const chroma = spawn('chroma', ['run', '--path', folder, '--host', '127.0.0.1', '--port', String(port)], {
    env,
    stdio: 'ignore',
  });
  await retry(() => fetch(`${url}/api/v2/heartbeat`), { retries: 600, delay: 100 });
  return {
    url,
    async close() {
      chroma.kill('SIGKILL');
      await once(chroma, 'exit');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** For a whole run of tests. Returns how to stop them. */
export async function startEngines() {
  if (!hasPostgres || spawnSync('chroma', ['--version'], { env }).status !== 0)
    throw new Error('These tests need initdb, postgres and chroma on the PATH.');
  const [postgres, chroma] = await Promise.all([startPostgres(), startChromaCommand()]);
  Object.assign(process.env, { TEST_POSTGRES_URL: postgres.url, TEST_CHROMA_URL: chroma.url });
  return () => Promise.all([postgres.close(), chroma.close()]);
}

/** A database in each engine, for one deployment. */
export async function newDatabases() {
  const { TEST_POSTGRES_URL, TEST_CHROMA_URL } = process.env;
  const database = await newDatabase(TEST_POSTGRES_URL);
  const admin = new AdminClient({
    host: '127.0.0.1',
    port: Number(new URL(TEST_CHROMA_URL).port),
    ssl: false,
  });
  const place = { name: `test_${randomBytes(6).toString('hex')}`, tenant: 'default_tenant' };
  // Chroma refuses a change that meets another test's.
  const patiently = (change) => retry(change, { retries: 20, delay: 100 });
  const [create, drop] = [() => admin.createDatabase(place), () => admin.deleteDatabase(place)];
  await patiently(create);
  return {
    settings: { DATABASE_URL: database.url, CHROMA_URL: TEST_CHROMA_URL, CHROMA_DATABASE: place.name },
    emptyChroma: () => patiently(drop).then(() => patiently(create)),
    drop: () => Promise.all([database.drop(), patiently(drop)]),
  };
}
