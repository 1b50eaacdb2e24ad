import { sumBy } from 'es-toolkit';
import pLimit from 'p-limit';
import type { Embedding } from '@/server/core/chunk';
import { messageOf } from '@/server/core/errors';
import type { Settings } from '@/server/core/settings';
import { workerPool } from '@/server/core/workers';
import type { EmbedTask } from './embed-worker';
import { type Embedder, EmbedderError } from './embedder';
import { type DownloadProgress, findModel, type ModelFiles } from './model-files';

const RETRY_MS = { first: 2000, longest: 60_000 };
/** Such as a new memory. Its writer may search for it at once, so it must not starve with bulk work on a busy host. */
const SHORT_WORK_CHARACTERS = 8000;
const NOT_LOADED = 'The embedding model is not loaded; the server keeps trying.';

export interface ModelReporter {
  progress: DownloadProgress;
  say(line: string): void;
}

const withCause = (error: unknown) =>
  error instanceof Error && error.cause ? `${error.message}: ${messageOf(error.cause)}` : messageOf(error);

/** Runs an ONNX model in worker threads. While the model cannot be had, it keeps trying. */
export async function startLocalEmbedder(settings: Settings, reporter: ModelReporter): Promise<Embedder> {
  const { windowTokens } = settings.embedder;
  const bulk = workerPool<EmbedTask, Embedding>('embed-worker', 'bulk');
  const awaited = workerPool<EmbedTask, Embedding>('embed-worker', 'awaited');
  // Each thread holds a copy of the model.
  const oneThread = pLimit(1);
  const urgent = workerPool<EmbedTask, Embedding>('embed-worker', 'urgent');
  let files: ModelFiles | undefined;
  let retry: NodeJS.Timeout | undefined;

  async function load(waitMs: number) {
    const isRetry = retry !== undefined;
    try {
      const found = await findModel(settings, reporter.progress);
      await urgent.run({ ...found, windowTokens, text: 'ready' });
      files = found;
      if (isRetry) reporter.say('The embedding model is now loaded; stored pushes are being embedded.');
    } catch (error) {
      retry = setTimeout(() => load(Math.min(waitMs * 2, RETRY_MS.longest)), waitMs).unref();
      if (isRetry) return;
      reporter.say(
        `The embedding model could not be loaded (${withCause(error).replace(/\s+/g, ' ')}). ` +
          'Pushes are stored and search answers by keyword until it can.',
      );
    }
  }

  function loaded() {
    if (!files) throw new EmbedderError(NOT_LOADED, 'outage');
    return files;
  }

  await load(RETRY_MS.first);
  return {
    model: () => loaded().id,
    window: () => ({ tokens: windowTokens, tokenizerFolder: files?.folder ?? null }),
    fault: () => (files ? null : NOT_LOADED),
    batchSize: () => Number.MAX_SAFE_INTEGER,
    embed(texts) {
      const isShort = sumBy(texts, ({ length }) => length) <= SHORT_WORK_CHARACTERS;
      // A call queues only what keeps the threads busy, so another tenant's text waits for a few, not for all.
      const [pool, inTurn] = isShort ? [awaited, oneThread] : [bulk, pLimit(bulk.maxThreads + 1)];
      return inTurn.map(texts, (text) => pool.run({ ...loaded(), windowTokens, text }));
    },
    async embedQuery(query) {
      const vector = (await urgent.run({ ...loaded(), windowTokens, text: query }))[0];
      if (!vector) throw new Error('The model gave no vector.');
      return vector;
    },
    async close() {
      clearTimeout(retry);
      // Running tasks are awaited: ending a thread inside the native runtime aborts the process.
      await Promise.all([bulk, awaited, urgent].map((pool) => pool.close({ force: true })));
    },
  };
}
