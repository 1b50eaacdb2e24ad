import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from 'es-toolkit';
import { say } from '@/bench/measure';
import { findChromaBuild } from '@/server/indexes/chroma-build';
import { childrenOf, signal } from './daemon';
import { createNode } from './node';
import { cache } from './surroundings';

const isChroma = (pid) =>
  attempt(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8'))[1]?.includes('chroma-child');

/** One server with SQLite, its journal on disk, and a Chroma that it supervises itself. */
export async function embedded(settings, place) {
  await findChromaBuild(cache, say);
  const node = await createNode('server', settings, place);
  const chroma = {
    pid: () => childrenOf(node.daemon.pid).find(isChroma),
    kill: async () => signal(chroma.pid(), 'SIGKILL'),
    start() {},
    url() {
      const index = join(node.home, 'index');
      const folder = readdirSync(index).find((name) => name.startsWith('chroma-'));
      return `http://127.0.0.1:${JSON.parse(readFileSync(join(index, folder, 'config.yaml'), 'utf8')).port}`;
    },
  };
  return { nodes: [node], chroma };
}
