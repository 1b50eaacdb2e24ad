import type { Client } from '@/cli/client';
import { progressBar } from '@/cli/output';
import type { LocalParser } from '@/cli/parser/local';
import { messageOf } from '@/server/core/errors';
import type { PushError, PushWarning } from '@/server/core/push-report';
import { readForPush } from './read-file';

const BATCH = { files: 2000, characters: 8_000_000 };
/** Lets a small push be indexed within its own answer. */
const LAST_BATCH_WAIT_MS = 1000;

export interface Target {
  tenant: string | undefined;
  repoSlug: string;
  visibility: 'private' | undefined;
}

const emptyBatch = () => ({
  files: [] as { sourcePath: string; content?: string; parsedChunks?: object[] }[],
  deleted: [] as { sourcePath: string }[],
  skipped: [] as { sourcePath: string; reason: string }[],
});

/** Sends a folder in batches. The manifest goes last, so a push that is cut off deletes nothing. */
export async function sendFolder(
  client: Client,
  target: Target,
  root: string,
  paths: string[],
  headRevision: string | undefined,
  parse?: LocalParser,
) {
  const totals = {
    tenantId: '',
    totalFiles: 0,
    changedFiles: 0,
    ingested: 0,
    deleted: 0,
    embeddingsNeeded: 0,
    errors: [] as PushError[],
    warnings: [] as PushWarning[],
  };
  const bar = progressBar('Sending', 'files');
  const pathsAfterPush: string[] = [];
  let batch = emptyBatch();
  let characters = 0;

  async function send(extra: object) {
    const answer = await client.ingest.mutate({ ...target, ...batch, waitMs: 0, ...extra });
    totals.tenantId = answer.tenantId;
    for (const count of ['totalFiles', 'changedFiles', 'ingested', 'deleted', 'embeddingsNeeded'] as const)
      totals[count] += answer[count];
    // Embedding is retried, so how it ends is asked afterwards.
    totals.errors.push(...answer.errors.filter(({ code }) => code !== 'KB_VECTOR_EMBED_FAILED'));
    totals.warnings.push(...answer.warnings);
    batch = emptyBatch();
    characters = 0;
  }

  try {
    for (const [done, sourcePath] of paths.entries()) {
      if (batch.files.length === BATCH.files || characters >= BATCH.characters) await send({});
      bar.update(done, paths.length);
      try {
        const reading = readForPush(root, sourcePath);
        if (!reading) continue;
        if ('reason' in reading) {
          batch.skipped.push({ sourcePath, ...reading });
          continue;
        }
        const parsed = await parse?.({ sourcePath, ...reading });
        if (!parsed) {
          batch.files.push({ sourcePath, ...reading });
          characters += reading.content.length;
        } else if ('error' in parsed) {
          totals.errors.push(parsed.error);
        } else {
          batch.files.push({ sourcePath, parsedChunks: parsed.records });
          // Records sent under one revision add up, unless their path is deleted in the same push.
          batch.deleted.push({ sourcePath });
          characters += JSON.stringify(parsed.records).length;
        }
      } catch (error) {
        totals.errors.push({
          code: 'KB_INGEST_FAILED',
          message: `${sourcePath} cannot be read, so its old version stays: ${messageOf(error)}`,
        });
      }
      pathsAfterPush.push(sourcePath);
    }
    if (pathsAfterPush.length === 0)
      throw new Error(`${root} holds no text file to push. Nothing was changed.`);
    const revision = totals.errors.length === 0 && { headRevision };
    await send({ manifestSnapshot: { pathsAfterPush }, ...revision, waitMs: LAST_BATCH_WAIT_MS });
    return totals;
  } finally {
    bar.stop();
  }
}
