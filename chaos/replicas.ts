import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chownSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { retry } from 'es-toolkit';
import { askPostgres, newDatabase, postgresUser } from '@/test/support/postgres';
import { Daemon, familyOf } from './daemon';
import { fillableFolder } from './disks';
import { createNode, freePort } from './node';

const PATIENTLY = { retries: 600, delay: 100 };

async function startPostgres({ folder, logs, cleanUp }) {
  const port = await freePort();
  const disk = join(folder, 'postgres');
  const user = { ...postgresUser(), cwd: disk };
  const daemon = new Daemon(
    ['postgres', '-D', 'data', '-h', '127.0.0.1', '-p', String(port), '-k', ''],
    user,
    join(logs, 'postgres.log'),
  );
  const fillDisk = fillableFolder(disk, () => (daemon.pid ? familyOf(daemon.pid) : []), cleanUp, user);
  if (user.uid) chownSync(disk, user.uid, user.gid);
  // Small log segments, or the one in use would outlast a full disk.
  const flags = ['--auth=trust', '--no-sync', '--encoding=UTF8', '--locale=C', '--wal-segsize=1'];
  execFileSync('initdb', ['-D', 'data', '-U', 'postgres', ...flags], user);
  daemon.start();
  // Not a kill, which would leave its shared memory behind.
  cleanUp(() => daemon.stop('SIGQUIT'));
  const url = `postgresql://postgres@127.0.0.1:${port}/postgres`;
  await retry(() => askPostgres(url, 'SELECT 1'), PATIENTLY);
  return { url, daemon, fillDisk };
}

async function startChroma({ folder, logs, cleanUp }) {
  const port = await freePort();
  const disk = join(folder, 'chroma');
  const data = join(disk, 'data');
  fillableFolder(disk, () => [], cleanUp);
  const daemon = new Daemon(
    ['chroma', 'run', '--path', data, '--host', '127.0.0.1', '--port', String(port)],
    {},
    join(logs, 'chroma.log'),
  );
  daemon.start();
  cleanUp(() => daemon.stop());
  const url = `http://127.0.0.1:${port}`;
  const untilUp = () => retry(() => fetch(`${url}/api/v2/heartbeat`), PATIENTLY);
  await untilUp();
  return {
    url: () => url,
    pid: () => daemon.pid,
    kill: () => daemon.stop(),
    start: () => daemon.start(),
    async empty() {
      await daemon.stop();
      rmSync(data, { recursive: true });
      daemon.start();
      await untilUp();
    },
  };
}

/** Two replicas, with a PostgreSQL and a Chroma of their own. */
export async function replicas(surroundings, place) {
  const postgres = await startPostgres(place);
  const chroma = await startChroma(place);
  const database = await newDatabase(postgres.url);
  const settings = {
    ...surroundings,
    DATABASE_URL: database.url,
    CHROMA_URL: chroma.url(),
    BULKHEAD_SECRET: randomBytes(24).toString('hex'),
  };
  const first = await createNode('replica-1', settings, place);
  const second = await createNode('replica-2', { ...settings, BULKHEAD_URL: first.url }, place);

  async function emptyEngines() {
    const name = new URL(database.url).username;
    await database.drop();
    await askPostgres(postgres.url, `CREATE DATABASE ${name} OWNER ${name}`);
    await chroma.empty();
  }
  return { nodes: [first, second], postgres, chroma, emptyEngines };
}
