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

export const untilIndexed = (server) => until(() => server.sql('SELECT 1 FROM Backlog LIMIT 1').length === 0);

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
    if (errors.length > 0) throw new Error(errors[0].message);
  }
}
