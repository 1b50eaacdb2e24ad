import { join } from 'node:path';
import { chunk } from 'es-toolkit';
import { readSettings } from '@/server/core/settings';
import { DEFAULT_MODEL } from '@/server/embedding/model-files';
import { tokenWindow } from '@/server/embedding/tokenizer';
import { until } from './measure';

export const { cache } = readSettings({ BULKHEAD_CACHE: process.env.BULKHEAD_CACHE });

/** The default model's window. A server has to have started once, to fetch the tokenizer. */
export const modelWindow = () =>
  tokenWindow({ tokens: 256, tokenizerFolder: join(cache, 'models', DEFAULT_MODEL) });

export const untilIndexed = (server) =>
  until(async () => (await server.sql('SELECT 1 FROM Backlog LIMIT 1')).length === 0);

/** Pushes each piece as one record, so that the number of chunks is exact. */
export async function pushPieces(agent, pieces, repoSlug = 'packages') {
  const records = pieces.map(({ sourcePath, content }, at) => ({
    schemaVersion: '1.0.0',
    tenantId: agent.slug,
    repoSlug,
    rootKind: 'bare-repo',
    sourcePath,
    content,
    hashInputs: ['name', 'content'],
    parserId: 'bench',
    parserVersion: '1.0.0',
    kind: 'doc-section',
    name: `${at}`,
  }));
  for (const files of chunk(records, 5000)) {
    const { errors } = await agent.trpc.ingest.mutate({ repoSlug, files, headRevision: 'bench', waitMs: 0 });
    // A server that has no model yet says so, and stores the text.
    const error = errors.find(({ code }) => code !== 'KB_VECTOR_EMBED_FAILED');
    if (error) throw new Error(error.message);
  }
}

/** Returns when all of it is embedded and indexed. */
export async function pushFolder(server, agent, folder) {
  const { code, stdout, stderr } = await server.cli(agent, ['push', folder, '--repo', 'sources', '--json']);
  if (code !== 0 || JSON.parse(stdout).pending > 0) throw new Error(stderr || stdout);
}

/** A degraded answer has done less work, so it is no measurement. */
export async function searchOverRest(agent, request) {
  const { status, body, text } = await agent.rest('POST', '/search', request);
  if (status !== 200 || body.degraded) throw new Error(body.degradedReason ?? text);
  return body.results;
}
