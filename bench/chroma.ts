import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import getPort from 'get-port';
import { startChroma } from '@/test/support/chroma';
import { scratchFolder } from '@/test/support/server';
import { until } from './measure';

/** Runs the makers' `chroma` command. */
async function startCommand(command) {
  const [folder, port] = [scratchFolder(), await getPort({ host: '127.0.0.1' })];
  const child = spawn(command, ['run', '--path', folder, '--host', '127.0.0.1', '--port', String(port)], {
    stdio: 'ignore',
  });
  await once(child, 'spawn');
  const url = `http://127.0.0.1:${port}`;
  await until(() => {
    if (child.exitCode !== null) throw new Error(`${command} ended with ${child.exitCode}.`);
    return fetch(`${url}/api/v2/heartbeat`).catch(() => false);
  });
  async function close() {
    child.kill('SIGKILL');
    await once(child, 'exit');
    rmSync(folder, { recursive: true });
  }
  return { url, pid: child.pid, close };
}

/** Both sides get a server each, of the same build: the one that `--chroma` names, or else Bulkhead's own. */
export function chromaBuild({ chroma: command }, cleanUp) {
  async function start() {
    const chroma = await (command ? startCommand(command) : startChroma());
    cleanUp(chroma.close);
    return chroma;
  }
  return {
    forBaseline: start,
    async forBulkhead() {
      const chroma = command && (await start());
      return { settings: chroma ? { CHROMA_URL: chroma.url } : {}, pid: chroma?.pid };
    },
  };
}
