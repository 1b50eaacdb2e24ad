import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { retry } from 'es-toolkit';
import getPort from 'get-port';
import pg from 'pg';

export const hasPostgres = spawnSync('initdb', ['--version']).status === 0;

const idOfNobody = (flag) => Number(execFileSync('id', [flag, 'nobody']));
/** Options for `spawn`. PostgreSQL refuses to run as root. */
export const postgresUser = () =>
  process.getuid?.() === 0 ? { uid: idOfNobody('-u'), gid: idOfNobody('-g') } : {};

export async function askPostgres(url, text, values = []) {
  const types = {
    getTypeParser: (oid) => (oid === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(oid)),
  };
  const client = new pg.Client({ connectionString: url, types }).on('error', () => {});
  await client.connect();
  return client.query(text, values).finally(() => client.end());
}

/** An empty database, and an owner for it who is no superuser. */
export async function newDatabase(serverUrl) {
  const name = `test_${randomBytes(6).toString('hex')}`;
  await askPostgres(serverUrl, `CREATE ROLE ${name} LOGIN`);
  await askPostgres(serverUrl, `CREATE DATABASE ${name} OWNER ${name}`);
  return {
    url: `postgresql://${name}@${new URL(serverUrl).host}/${name}`,
    drop: () => askPostgres(serverUrl, `DROP DATABASE ${name} WITH (FORCE)`),
  };
}

/** A real PostgreSQL on loopback. Its default order of text is a language's, as on most servers. */
export async function startPostgres(folder = mkdtempSync(join(tmpdir(), 'bulkhead-postgres-'))) {
  const user = { ...postgresUser(), cwd: folder };
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const locale = ['--encoding=UTF8', '--locale=C', '--locale-provider=icu', '--icu-locale=en'];
  execFileSync('initdb', ['-D', 'data', '-U', 'postgres', '--auth=trust', '--no-sync', ...locale], user);
  const port = await getPort({ host: '127.0.0.1' });
  const url = `postgresql://postgres@127.0.0.1:${port}/postgres`;
  const settings = {
    listen_addresses: '127.0.0.1',
    port,
    unix_socket_directories: '',
    // Tests crash the process, never the machine.
    fsync: 'off',
    timezone: 'Asia/Tokyo',
  };
  let server;

  async function start() {
    const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
    server = spawn('postgres', ['-D', 'data', '-N', '300', ...flags], { ...user, stdio: 'ignore' });
    await retry(() => askPostgres(url, 'SELECT 1'), { retries: 600, delay: 100 });
  }

  /** At once, with no checkpoint, as in a crash. */
  const stop = () => server.kill('SIGQUIT') && once(server, 'exit');

  await start();
  return {
    url,
    start,
    stop,
    async close() {
      await stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
