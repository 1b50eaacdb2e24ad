import type { Client } from '@/cli/client';
import { progressBar } from '@/cli/output';
import type { LocalParser } from '@/cli/parser/local';
import type { PushError, PushWarning } from '@/server/core/push-report';
import type { Outputs } from '@/server/routers/root';
import type { Source } from './source';
import { type Survey, unreadable } from './survey';

const BATCH = { files: 2000, characters: 8_000_000 };
/** Lets a small push be indexed within its own answer. */
const LAST_BATCH_WAIT_MS = 1000;

export interface Target {
  tenant: string | undefined;
  repoSlug: string;
  visibility: 'private' | undefined;
  branch: string | undefined;
  confirmDeletions: boolean | undefined;
}

const emptyBatch = () => ({
  files: [] as { sourcePath: string; content?: string; parsedChunks?: object[] }[],
  deleted: [] as { sourcePath: string }[],
  characters: 0,
});

/** Sends what the server lacks, in batches. The manifest goes last, so a push that is cut off deletes nothing. */
export async function sendNeeded(
  client: Client,
  target: Target,
  source: Source,
  survey: Survey,
  plan: Outputs['sync'],
  parse: LocalParser | undefined,
) {
  const totals = {
    changedFiles: 0,
    ingested: plan.unchangedChunks,
    deleted: 0,
    embeddingsNeeded: 0,
    errors: [] as PushError[],
    warnings: [] as PushWarning[],
  };
  let batch = emptyBatch();

  /** False once another push has come in between. */
  async function send(extra: object) {
    const { files, deleted } = batch;
    batch = emptyBatch();
    const answer = await client.ingest.mutate({
      ...target,
      syncId: plan.syncId ?? undefined,
      files,
      deleted,
      waitMs: 0,
      ...extra,
    });
    for (const count of ['changedFiles', 'ingested', 'deleted', 'embeddingsNeeded'] as const)
      totals[count] += answer[count];
    // Embedding is retried, so how it ends is asked afterwards.
    totals.errors.push(...answer.errors.filter(({ code }) => code !== 'KB_VECTOR_EMBED_FAILED'));
    totals.warnings.push(...answer.warnings);
    return !answer.errors.some(({ code }) => code.startsWith('KB_SYNC_'));
  }

  async function add(sourcePath: string) {
    const reading = source.read(sourcePath);
    if (!reading || 'reason' in reading) throw new Error('it changed during the push');
    const parsed = await parse?.({ sourcePath, ...reading });
    if (!parsed) {
      batch.files.push({ sourcePath, ...reading });
      batch.characters += reading.content.length;
    } else if ('error' in parsed) {
      totals.errors.push(parsed.error);
    } else {
      batch.files.push({ sourcePath, parsedChunks: parsed.records });
      // Records sent under one revision add up, unless their path is deleted in the same push.
      batch.deleted.push({ sourcePath });
      batch.characters += JSON.stringify(parsed.records).length;
    }
  }

  const bar = progressBar('Sending', 'files');
  try {
    for (const [done, sourcePath] of plan.needed.entries()) {
      const isFull = batch.files.length === BATCH.files || batch.characters >= BATCH.characters;
      if (isFull && !(await send({}))) return totals;
      bar.update(done, plan.needed.length);
      await add(sourcePath).catch((error) => totals.errors.push(unreadable(sourcePath, error)));
    }
    await send({
      manifestSnapshot: { pathsAfterPush: survey.files.map(({ sourcePath }) => sourcePath) },
      skipped: survey.skipped,
      headRevision: totals.errors.length === 0 ? source.revision : undefined,
      waitMs: LAST_BATCH_WAIT_MS,
    });
    return totals;
  } finally {
    bar.stop();
  }
}
