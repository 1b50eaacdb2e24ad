import { setTimeout as sleep } from 'node:timers/promises';
import { chunk, isEqual } from 'es-toolkit';
import pLimit from 'p-limit';
import { badField, messageOf, Refusal } from '@/server/core/errors';
import type { DeploymentGrant, TenantGrant } from '@/server/core/grant';
import { log } from '@/server/core/log';
import type { Settings } from '@/server/core/settings';
import { DAY_MS } from '@/server/core/time';
import { embedEach } from '@/server/embedding/embed-each';
import { type Embedder, EmbedderError } from '@/server/embedding/embedder';
import { type SwitchableEmbedder, startEmbedder } from '@/server/embedding/switchable';
import type { Store } from '@/server/store/store';
import type { Indexer } from './indexer';
import { describeModel, type ModelChoices, type ModelRequest, type ModelSettings } from './model-choice';

interface Parts {
  settings: Settings;
  store: Store;
  embedder: SwitchableEmbedder;
  indexer: Indexer;
  choices: ModelChoices;
  backgroundGrant(tenantId: string): TenantGrant;
}

interface ChangeProgress {
  done: number;
  total: number;
  error: string | null;
}

const TEXTS_AT_ONCE = 64;
const RETRY_MS = 3000;
/** Names the lock of the replica that does the work, and the note of how far it has come. */
const CHANGE = 'a change of model';
const DECISION = 'a decision on the model';
const NOT_BEGUN: ChangeProgress = { done: 0, total: 0, error: null };

/**
 * Embeds everything with another model while the present one keeps answering, and then switches.
 * The database says what is wanted, one replica does the work, and every replica follows.
 */
export function createModelChange({ settings, store, embedder, indexer, choices, backgroundGrant }: Parts) {
  const inTurn = pLimit(1);
  let working: { stopper: AbortController; ended: Promise<unknown> } | undefined;
  let isStopped = false;
  const start = (model: ModelSettings, say = (line: string) => log.warn(line)) =>
    startEmbedder({ ...settings, embedder: model }, { progress: () => {}, say });
  const note = (progress: ChangeProgress) => store.notes.set(CHANGE, JSON.stringify(progress), DAY_MS);

  /** What is pushed after its scope has been passed is left to the indexer, after the switch. */
  async function embedAll(next: Embedder, progress: ChangeProgress, isWanted: () => Promise<boolean>) {
    Object.assign(progress, { done: 0, total: await choices.system.chunkCount() });
    await note(progress);
    for (const tenantId of await store.indexingOverview.tenantIds()) {
      for (const scope of await store.upkeep(backgroundGrant(tenantId)).scopes()) {
        const vectors = store.reembedding(scope, next.model());
        for await (const { size, lacking } of vectors.pages()) {
          for (const rows of chunk(lacking, TEXTS_AT_ONCE)) {
            if (!(await isWanted())) return;
            const { made, refused } = await embedEach(next, rows, vectors.save);
            // A model that takes no text at all must not replace one that works.
            if (made.size === 0 && rows.length > 1) throw [...refused.values()][0];
            if (progress.error) await note(Object.assign(progress, { error: null }));
          }
          await note(Object.assign(progress, { done: Math.min(progress.done + size, progress.total) }));
        }
      }
    }
  }

  async function switchToActive() {
    const active = await choices.active();
    if (isEqual(active, choices.inUse)) return;
    const next = await start(active);
    await indexer.betweenSteps(() => embedder.switchTo(next));
    choices.inUse = active;
    await indexer.survey();
  }

  async function work(signal: AbortSignal) {
    const model = await choices.read('next');
    if (!model) return;
    const isWanted = async () => !signal.aborted && isEqual(await choices.read('next'), model);
    const [next, progress] = [await start(model), { ...NOT_BEGUN }];
    try {
      while (await isWanted()) {
        try {
          await embedAll(next, progress, isWanted);
          await store.locks.take(
            DECISION,
            async () => (await isWanted()) && choices.system.endChange('switched'),
          );
        } catch (err) {
          if (!(err instanceof EmbedderError)) log.error({ err }, 'A change of model failed');
          progress.error = `${err instanceof EmbedderError ? err.message : 'The server failed.'} It will be retried.`;
          await note(progress);
          await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
        }
      }
    } finally {
      await next.close();
    }
    if (isStopped) return;
    await inTurn(switchToActive);
    const isSettled = !embedder.fault() && !(await choices.read('next'));
    if (isSettled) await choices.system.dropVectorsBut(embedder.model());
  }

  /** Takes up the model that is active, and the work of a change unless another replica has it. */
  async function follow() {
    await inTurn(switchToActive);
    if (!(await choices.read('next')) || working || isStopped) return;
    const stopper = new AbortController();
    const ended = store.locks
      .tryTake(CHANGE, (lost) => work(AbortSignal.any([stopper.signal, lost])))
      .catch((err) => log.error({ err }, 'A change of model failed'))
      .finally(() => {
        working = undefined;
      });
    working = { stopper, ended };
  }

  async function halt() {
    working?.stopper.abort();
    await working?.ended;
  }

  return {
    follow,

    async status() {
      const next = await choices.read('next');
      await inTurn(switchToActive);
      const progress: ChangeProgress = JSON.parse(
        (await store.notes.get(CHANGE)) ?? JSON.stringify(NOT_BEGUN),
      );
      return {
        active: describeModel(choices.inUse),
        next: next ? { ...describeModel(next), ...progress } : null,
      };
    },

    async change(grant: DeploymentGrant, request: ModelRequest) {
      await store.locks.take(DECISION, async () => {
        if (await choices.read('next'))
          throw new Refusal('CONFLICT', 'A change of model is under way. Cancel it first.');
        let complaint: string | undefined;
        const next = await start(choices.completed(request), (line) => {
          complaint ??= line.replace(/ Pushes are stored.*/, '');
        });
        await next
          .embedQuery('A test.')
          .catch((error) => Promise.reject(badField('model', `model: ${complaint ?? messageOf(error)}`)))
          .finally(() => next.close());
        await note(NOT_BEGUN);
        await choices.saveNext(grant, request);
      });
      await follow();
    },

    async cancel(grant: DeploymentGrant) {
      await store.locks.take(DECISION, async () => {
        if (!(await choices.read('next'))) throw new Refusal('CONFLICT', 'No change of model is under way.');
        await store.modelChoices(grant).endChange('cancelled');
      });
      await halt();
    },

    stop() {
      isStopped = true;
      return halt();
    },
  };
}
