import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ChromaClient } from 'chromadb';
import { readSettings } from '@/server/core/settings';
import { findChromaBuild } from '@/server/indexes/chroma-build';
import { ChromaProcess } from '@/server/indexes/chroma-process';
import { scratchFolder } from './server';

/** A real Chroma apart from any Bulkhead, for `CHROMA_URL`. */
export async function startChroma() {
  const folder = scratchFolder();
  const { cache } = readSettings({ BULKHEAD_CACHE: process.env.BULKHEAD_CACHE });
  const chroma = await ChromaProcess.start(await findChromaBuild(cache, () => {}), folder);
  return { url: chroma.url, close: () => chroma.stop().then(() => rmSync(folder, { recursive: true })) };
}

function chromaOf({ home, settings: { CHROMA_URL, CHROMA_DATABASE } }) {
  if (CHROMA_URL) return { port: Number(new URL(CHROMA_URL).port), database: CHROMA_DATABASE || undefined };
  const index = join(home, 'index');
  const folder = readdirSync(index).find((name) => name.startsWith('chroma-'));
  return { port: JSON.parse(readFileSync(join(index, folder, 'config.yaml'), 'utf8')).port };
}

/** The collection that holds a tenant's team vectors in a server's Chroma, reached behind its back. */
export async function collectionOf(server, slug, substrate = 'kb') {
  const [scope] = await server.sql(
    "SELECT * FROM Scope WHERE tenantId = ? AND substrate = ? AND ownerId = ''",
    slug,
    substrate,
  );
  const all = await new ChromaClient({ host: '127.0.0.1', ...chromaOf(server) }).listCollections({
    limit: 1000,
  });
  return { scope, collection: all.find(({ id }) => id === scope.collectionId) };
}

export const chromaPidOf = (server) =>
  Number(/^ *(\d+) .*chroma-child/m.exec(linesOf(server).join('\n'))?.[1]) || undefined;

const linesOf = ({ home }) =>
  execFileSync('ps', ['-Awwo', 'pid,args'], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(home));
