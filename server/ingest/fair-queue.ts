import { log } from '@/server/core/log';

export interface ScopeName {
  id: string;
  tenantId: string;
}

/** More than one, so that a tenant's embedding overlaps another's writing. */
const LANES = 3;
const RETRY_AFTER_FAULT_MS = 5000;

/** Serves tenants in rotation, one step each, however many scopes or chunks each has waiting. */
export class FairQueue {
  private readonly waiting = new Map<string, Set<string>>();
  private readonly serving = new Map<string, Promise<void>>();
  private readonly resting = new Map<string, NodeJS.Timeout>();
  private stopped = false;
  private isPaused = false;

  /** `serve` says when the scope next has work, or null. */
  constructor(private readonly serve: (scope: ScopeName) => Promise<Date | null>) {}

  wake({ id, tenantId }: ScopeName) {
    clearTimeout(this.resting.get(id));
    this.resting.delete(id);
    this.waiting.getOrInsertComputed(tenantId, () => new Set()).add(id);
    this.fillLanes();
  }

  wakeUnlessResting(scope: ScopeName) {
    if (!this.resting.has(scope.id)) this.wake(scope);
  }

  async pauseFor(work: () => Promise<void>) {
    this.isPaused = true;
    try {
      await Promise.all(this.serving.values());
      await work();
    } finally {
      this.isPaused = false;
      this.fillLanes();
    }
  }

  async stop() {
    this.stopped = true;
    await Promise.all(this.serving.values());
  }

  private fillLanes() {
    for (const [tenantId, scopeIds] of [...this.waiting]) {
      if (this.stopped || this.isPaused || this.serving.size === LANES) return;
      const [id] = scopeIds;
      if (!id || this.serving.has(tenantId)) continue;
      scopeIds.delete(id);
      // To the back of the line.
      this.waiting.delete(tenantId);
      if (scopeIds.size > 0) this.waiting.set(tenantId, scopeIds);
      this.serving.set(tenantId, this.turn({ id, tenantId }));
    }
  }

  private async turn(scope: ScopeName) {
    const next = await this.serve(scope).catch((err) => {
      log.error({ err, tenantId: scope.tenantId }, 'An indexing step failed');
      return new Date(Date.now() + RETRY_AFTER_FAULT_MS);
    });
    this.serving.delete(scope.tenantId);
    if (next) {
      clearTimeout(this.resting.get(scope.id));
      this.resting.set(
        scope.id,
        setTimeout(() => this.wake(scope), Math.max(0, next.getTime() - Date.now())).unref(),
      );
    }
    this.fillLanes();
  }
}
