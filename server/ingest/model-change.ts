import { setTimeout as sleep } from 'node:timers/promises';
import { chunk } from 'es-toolkit';
import pLimit from 'p-limit';
import { badField, messageOf, Refusal } from '@/server/core/errors';
import type { DeploymentGrant, TenantGrant } from '@/server/core/grant';
import { log } from '@/server/core/log';
import type { Settings } from '@/server/core/settings';
import { embedEach } from '@/server/embedding/embed-each';
import { type Embedder, EmbedderError } from '@/server/embedding/embedder';
import { type SwitchableEmbedder, startEmbedder } from '@/server/embedding/switchable';
import type { Store } from '@/server/store/store';
import type { Indexer } from './indexer';
import { describeModel, type ModelRequest, type ModelSettings, type modelChoiceKeeper } from './model-choice';

interface Parts {
  settings: Settings;
  store: Store;
  embedder: SwitchableEmbedder;
  indexer: Indexer;
  chosen: ModelSettings;
  choices: ReturnType<typeof modelChoiceKeeper>;
  backgroundGrant(tenantId: string): TenantGrant;
}

interface Change {
  model: ModelSettings;
  next: Embedder;
  progress: { done: number; total: number; error: string | null };
  stopping: AbortController;
  ended?: Promise<void>;
}

const TEXTS_AT_ONCE = 64;
const RETRY_MS = 3000;

/** Embeds everything with another model while the present one keeps answering, and then switches. */
export function createModelChange({
  settings,
  store,
  embedder,
  indexer,
  chosen,
  choices,
  backgroundGrant,
}: Parts) {
  const inTurn = pLimit(1);
  let active = chosen;
  let change: Change | undefined;
  const start = (model: ModelSettings, say: (line: string) => void) =>
    startEmbedder({ ...settings, embedder: model }, { progress: () => {}, say });

  /** What is pushed after its scope has been passed is left to the indexer, after the switch. */
  async function embedAll({ next, progress, stopping }: Change) {
    Object.assign(progress, { done: 0, total: await choices.system.chunkCount() });
    for (const tenantId of (await store.indexingOverview()).tenantIds) {
      for (const scope of await store.upkeep(backgroundGrant(tenantId)).scopes()) {
        const vectors = store.reembedding(scope, next.model());
        for await (const { size, lacking } of vectors.pages()) {
          for (const rows of chunk(lacking, TEXTS_AT_ONCE)) {
            stopping.signal.throwIfAborted();
            const { made, refused } = await embedEach(next, rows, vectors.save);
            // A model that takes no text at all must not replace one that works.
            if (made.size === 0 && rows.length > 1) throw [...refused.values()][0];
            progress.error = null;
          }
          progress.done = Math.min(progress.done + size, progress.total);
        }
      }
    }
  }

  async function run(current: Change) {
    const { signal } = current.stopping;
    while (!signal.aborted) {
      try {
        await embedAll(current);
        signal.throwIfAborted();
        await choices.system.endChange('switched');
        await indexer.betweenSteps(() => embedder.switchTo(current.next));
        [active, change] = [current.model, undefined];
        await indexer.survey();
        return await choices.system.dropVectorsBut(embedder.model());
      } catch (err) {
        if (signal.aborted) return;
        if (!(err instanceof EmbedderError)) log.error({ err }, 'A change of model failed');
        if (!change) return;
        current.progress.error = `${err instanceof EmbedderError ? err.message : 'The server failed.'} It will be retried.`;
        await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
      }
    }
  }

  function begin(model: ModelSettings, next: Embedder) {
    change = { model, next, progress: { done: 0, total: 0, error: null }, stopping: new AbortController() };
    change.ended = run(change);
  }

  /** Returns whether a change was under way, and had not switched yet. */
  async function halt() {
    change?.stopping.abort();
    await change?.ended;
    const halted = change;
    change = undefined;
    await halted?.next.close();
    return halted !== undefined;
  }

  return {
    status: () => ({
      active: describeModel(active),
      next: change ? { ...describeModel(change.model), ...change.progress } : null,
    }),

    change: (grant: DeploymentGrant, request: ModelRequest) =>
      inTurn(async () => {
        if (change) throw new Refusal('CONFLICT', 'A change of model is under way. Cancel it first.');
        let complaint: string | undefined;
        const model = choices.completed(request);
        const next = await start(model, (line) => {
          complaint ??= line.replace(/ Pushes are stored.*/, '');
        });
        try {
          await next
            .embedQuery('A test.')
            .catch((error) => Promise.reject(badField('model', `model: ${complaint ?? messageOf(error)}`)));
          await choices.saveNext(grant, request);
        } catch (error) {
          await next.close();
          throw error;
        }
        begin(model, next);
      }),

    cancel: (grant: DeploymentGrant) =>
      inTurn(async () => {
        if (!(await halt())) throw new Refusal('CONFLICT', 'No change of model is under way.');
        await store.modelChoices(grant).endChange('cancelled');
        if (!embedder.fault()) await choices.system.dropVectorsBut(embedder.model());
      }),

    async resume(say: (line: string) => void) {
      const model = await choices.read('next', say);
      if (model) begin(model, await start(model, say));
    },

    stop: halt,
  };
}
