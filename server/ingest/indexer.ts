import { EventEmitter, once, setMaxListeners } from 'node:events';
import type { Substrate } from '@/server/core/access';
import type { GrantedScope, TenantGrant } from '@/server/core/grant';
import { log } from '@/server/core/log';
import { EmbedderError } from '@/server/embedding/embedder';
import type { Store } from '@/server/store/store';
import { FairQueue, type ScopeName } from './fair-queue';
import { checkIndex } from './index-check';
import { indexStep, type StepParts } from './index-step';

interface Parts extends StepParts {
  store: Store;
  /** False from when another replica has switched to another model until this one has. */
  isModelCurrent(): Promise<boolean>;
  backgroundGrant(tenantId: string): TenantGrant;
}

const OUTAGE_RETRY_MS = { first: 500, longest: 15_000 };
const SURVEY_MS = { routine: 10 * 60_000, afterFailure: 2000 };

/** How often to look at what another replica is working on. */
const LOOK_AGAIN_MS = 200;

const lockOf = (tenantId: string) => `indexing of ${tenantId}`;

/** Drains the durable backlog into Chroma, and notices when Chroma has lost a collection. */
export class Indexer {
  private readonly queue = new FairQueue((scope) => this.serveUnlessTaken(scope));
  private readonly steps = new EventEmitter().setMaxListeners(0);
  private readonly failuresInARow = new Map<string, number>();
  private readonly stopping = new AbortController();
  private surveying: Promise<void> | undefined;
  private nextSurvey: NodeJS.Timeout | undefined;

  constructor(private readonly parts: Parts) {
    setMaxListeners(0, this.stopping.signal);
  }

  /** Queues whatever is owed: work left by the last process, and scopes whose vectors are gone. */
  survey(): Promise<void> {
    if (this.stopping.signal.aborted) return Promise.resolve();
    this.surveying ??= this.parts.store.locks
      .take('a survey', () => this.findWork(), this.stopping.signal)
      .then(
        () => SURVEY_MS.routine,
        () => SURVEY_MS.afterFailure,
      )
      .then((delay) => {
        this.surveying = undefined;
        clearTimeout(this.nextSurvey);
        this.nextSurvey = setTimeout(() => this.survey(), delay).unref();
      });
    return this.surveying;
  }

  /** Shares in what other replicas have queued, or have left behind. */
  async pickUpWork() {
    for (const scope of await this.parts.store.indexingOverview.scopesWithWork()) this.wake(scope);
  }

  /** Forgets an earlier outage, so that a push reports what happens now. */
  async retryNow(scope: GrantedScope) {
    const backlog = this.parts.store.backlog(scope);
    if (await backlog.error()) await backlog.setError(null);
    this.queue.wake(scope);
  }

  wake(scope: ScopeName) {
    this.queue.wakeUnlessResting(scope);
  }

  /** Waits until each chunk in the range has been tried, indexing has stopped, or the time is up. */
  async waitFor(scope: GrantedScope, { from, to }: { from: number; to: number }, waitMs: number) {
    const backlog = this.parts.store.backlog(scope);
    const over = new AbortController();
    const giveUp = () => over.abort();
    const timer = setTimeout(giveUp, waitMs);
    // Another replica's steps are not announced here.
    const looking = this.parts.store.locks.isShared
      ? setInterval(() => this.steps.emit(scope.id), LOOK_AGAIN_MS)
      : undefined;
    this.stopping.signal.addEventListener('abort', giveUp, { signal: over.signal });
    try {
      while (!over.signal.aborted && !this.stopping.signal.aborted) {
        // Listening starts before looking, so a step that ends in between is not missed.
        const nextStep = once(this.steps, scope.id, { signal: over.signal }).catch(() => {});
        if ((await backlog.error()) || !(await backlog.hasUntried(from, to))) break;
        await nextStep;
      }
    } finally {
      clearTimeout(timer);
      clearInterval(looking);
      giveUp();
    }
  }

  /** Makes both of a tenant's indexes again from SQL, at no cost in embedding. Returns the chunks queued. */
  rebuild(grant: TenantGrant, only?: Substrate) {
    return this.parts.store.locks.take(lockOf(grant.tenantId), async () => {
      const upkeep = this.parts.store.upkeep(grant);
      const scopes = (await upkeep.scopes()).filter(({ substrate }) => substrate === (only ?? substrate));
      const chunks = await upkeep.queue(scopes);
      for (const scope of scopes) this.queue.wake(scope);
      await this.clear(scopes);
      return chunks;
    });
  }

  /** Empties a tenant's indexes, and lets no indexing step run until `deleteRows` has. */
  forget<Result>(tenantId: string, deleteRows: () => Promise<Result>) {
    const { store, backgroundGrant } = this.parts;
    return store.locks.take(lockOf(tenantId), async () => {
      const upkeep = store.upkeep(backgroundGrant(tenantId));
      const scopes = await upkeep.scopes();
      await this.clear(scopes);
      const clearStrays = async () => {
        const live = new Set((await store.indexingOverview.versions()).map(({ id }) => id));
        await this.parts.vectors.clearStrays(tenantId, live);
      };
      return clearStrays()
        .then(deleteRows)
        .catch(async (error) => {
          await upkeep.queue(scopes);
          for (const scope of scopes) this.queue.wake(scope);
          throw error;
        });
    });
  }

  check(grant: TenantGrant, only?: Substrate) {
    return this.parts.store.locks.take(lockOf(grant.tenantId), () => checkIndex(grant, only, this.parts));
  }

  /** Runs work while no indexing step does. */
  betweenSteps(work: () => Promise<void>) {
    return this.queue.pauseFor(work);
  }

  async stop() {
    this.stopping.abort();
    await Promise.all([this.queue.stop(), this.surveying]);
  }

  private async clear(scopes: GrantedScope[]) {
    const { vectors, keywords } = this.parts;
    for (const scope of scopes) {
      await keywords.drop(scope);
      await vectors.clear(scope);
    }
  }

  private async findWork() {
    const { store, embedder, vectors, backgroundGrant } = this.parts;
    await this.pickUpWork();
    const scopes: GrantedScope[] = [];
    for (const tenantId of await store.indexingOverview.tenantIds())
      scopes.push(...(await store.upkeep(backgroundGrant(tenantId)).scopes()));
    if (!(await this.parts.isModelCurrent())) return;
    const { misplaced, lost } = await vectors.survey(embedder.model(), scopes);
    for (const scope of lost) this.parts.onIndexLost(scope);
    for (const scope of misplaced) {
      await store.backlog(scope).moveTo(null);
      this.queue.wake(scope);
    }
    if (misplaced.length > 0) {
      log.warn(
        { scopes: misplaced.length, model: embedder.model() },
        'The vector index is missing, or is for another model or layout; rebuilding it. Only text without a vector from this model is embedded.',
      );
    }
  }

  /** Replicas may work on different scopes of one tenant, but not while one of them rebuilds or checks it. */
  private async serveUnlessTaken(scope: ScopeName) {
    const {
      store: { locks },
      isModelCurrent,
    } = this.parts;
    const next = await locks.share(lockOf(scope.tenantId), () =>
      locks.tryTake(scope.id, async () => ((await isModelCurrent()) ? this.serve(scope) : undefined)),
    );
    return next === undefined ? new Date(Date.now() + LOOK_AGAIN_MS) : next;
  }

  /** Returns when to serve the scope again, or null when it is done. */
  private async serve({ id, tenantId }: ScopeName): Promise<Date | null> {
    const { store, backgroundGrant } = this.parts;
    const scope = await store.upkeep(backgroundGrant(tenantId)).scope(id);
    if (!scope) return null;
    const backlog = store.backlog(scope);
    try {
      const worked = await indexStep(scope, backlog, this.parts);
      this.failuresInARow.delete(id);
      if (scope.indexError) await backlog.setError(null);
      return worked ? new Date() : await backlog.nextRetry();
    } catch (err) {
      if (this.stopping.signal.aborted) return null;
      const failures = this.failuresInARow.get(id) ?? 0;
      this.failuresInARow.set(id, failures + 1);
      if (failures === 0) log.warn({ err, tenantId }, 'Indexing stopped; it will be retried');
      await backlog.setError(
        err instanceof EmbedderError ? err.message : 'The vector index cannot be written.',
      );
      return new Date(Date.now() + Math.min(OUTAGE_RETRY_MS.first * 2 ** failures, OUTAGE_RETRY_MS.longest));
    } finally {
      this.steps.emit(id);
    }
  }
}
