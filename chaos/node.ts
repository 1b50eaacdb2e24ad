import { join } from 'node:path';
import getPort from 'get-port';
import { ROOT } from '@/test/support/server';
import { Daemon, familyOf } from './daemon';
import { fillableFolder } from './disks';
import { answers } from './patience';

export const freePort = () => getPort({ host: '127.0.0.1' });

/** One Bulkhead process, not yet started, with its home on a disk of its own. */
export async function createNode(name, common, { folder, logs, cleanUp }) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const disk = join(folder, name);
  const home = join(disk, 'home');
  const settings = { ...common, BULKHEAD_HOME: home, PORT: String(port) };
  const daemon = new Daemon(
    [process.execPath, join(ROOT, 'bin/bulkhead'), 'serve', '--json'],
    { env: { PATH: process.env.PATH, ...settings } },
    join(logs, `${name}.log`),
  );
  const fillDisk = fillableFolder(disk, () => (daemon.pid ? familyOf(daemon.pid) : []), cleanUp);
  cleanUp(() => daemon.killFamily());
  return { name, url, home, settings, daemon, fillDisk, isReady: () => answers(`${url}/readyz`) };
}
