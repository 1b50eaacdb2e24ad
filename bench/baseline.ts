// What a team would build without Bulkhead: the Chroma client, one collection, and a filter.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { ChromaClient } from 'chromadb';
import { chunk, once } from 'es-toolkit';
import { SHARED_TENANT } from '@/server/core/access';
import { DEFAULT_MODEL } from '@/server/embedding/model-files';
import { say } from './measure';
import { cache } from './pieces';

const LIBRARY = '@huggingface/transformers';
const LIBRARY_VERSION = '3.8.1';

/**
 * Chroma's default embedding function (`@chroma-core/default-embed` 0.1.9), except that the model is loaded once,
 * where that package loads it for every call. Its library is large, so only the benchmark installs it.
 */
const defaultEmbedding = once(async () => {
  const folder = join(cache, `bench/transformers-${LIBRARY_VERSION}`);
  if (!existsSync(join(folder, 'node_modules', LIBRARY))) {
    say(`Installing the baseline's embedding library into ${folder}…`);
    mkdirSync(folder, { recursive: true });
    const flags = ['--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund'];
    execFileSync('npm', ['install', ...flags, `${LIBRARY}@${LIBRARY_VERSION}`], { stdio: ['ignore', 2, 2] });
  }
  const { pipeline } = createRequire(join(folder, 'package.json'))(LIBRARY);
  const extract = await pipeline('feature-extraction', DEFAULT_MODEL, { dtype: 'fp32' });
  return { generate: async (texts) => (await extract(texts, { pooling: 'mean', normalize: true })).tolist() };
});

export async function openBaseline(chromaUrl, name) {
  const { hostname, port } = new URL(chromaUrl);
  const client = new ChromaClient({ host: hostname, port: Number(port) });
  const embeddingFunction = await defaultEmbedding();
  const collection = await client.createCollection({
    name,
    embeddingFunction,
    configuration: { hnsw: { space: 'cosine' } },
  });
  const recordsOf = (tenantId, chunks) => ({
    ids: chunks.map(({ id }) => id),
    documents: chunks.map(({ content }) => content),
    metadatas: chunks.map(({ sourcePath }) => ({
      tenantId,
      repoSlug: 'packages',
      visibility: 'team',
      originAgentIdentity: 'agent',
      source: sourcePath,
    })),
  });
  const query = (tenantId, asked) =>
    collection.query({ ...asked, nResults: 10, where: { tenantId: { $in: [tenantId, SHARED_TENANT] } } });

  return {
    async load(tenantId, chunks) {
      for (const batch of chunk(chunks, 2000))
        await collection.add({
          ...recordsOf(tenantId, batch),
          embeddings: batch.map(({ vector }) => [...vector]),
        });
    },

    /** Embeds `textsAtOnce` a call, and writes each batch while the next is embedded. */
    async ingest(tenantId, chunks, textsAtOnce) {
      let writing;
      for (const batch of chunk(chunks, 256)) {
        const embeddings = [];
        for (const some of chunk(batch, textsAtOnce))
          embeddings.push(...(await embeddingFunction.generate(some.map(({ content }) => content))));
        await writing;
        writing = collection.add({ ...recordsOf(tenantId, batch), embeddings });
      }
      await writing;
    },

    search: (tenantId, text) => query(tenantId, { queryTexts: [text] }),
    nearest: async (tenantId, vector) => (await query(tenantId, { queryEmbeddings: [[...vector]] })).ids[0],
  };
}
