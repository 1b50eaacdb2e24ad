import { setTimeout as sleep } from 'node:timers/promises';
import { DeadlinePassed, withDeadline } from './deadline';

/** How long a search waits for the embedder, and then for Chroma, before it answers by keyword. */
export const SEARCH_DEADLINE_MS = 5000;
const TRIAL = { everyMs: 1000, waitMs: 200 };

/**
 * Keeps callers from each waiting out the deadline of a service that has stalled. After one has, the rest fail
 * at once. Now and then one's call goes ahead as a trial, with a short wait, and any answer ends the stall.
 */
export class StallGuard {
  isStalled = false;
  private trial: { startedAt: number; waited: Promise<unknown> } | undefined;

  /** Fails with `DeadlinePassed` during a stall. */
  async run<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    if (!this.isStalled) return this.watch(work);
    let own: Promise<Result> | undefined;
    if (!this.trial || performance.now() - this.trial.startedAt >= TRIAL.everyMs) {
      own = this.watch(work);
      const waited = Promise.race([own.catch(() => {}), sleep(TRIAL.waitMs)]);
      this.trial = { startedAt: performance.now(), waited };
    }
    await this.trial.waited;
    if (this.isStalled) throw new DeadlinePassed();
    return own ?? this.watch(work);
  }

  private async watch<Result>(work: (signal: AbortSignal) => Promise<Result>) {
    const isTrial = this.isStalled;
    try {
      const result = await withDeadline(SEARCH_DEADLINE_MS, work);
      this.isStalled = false;
      return result;
    } catch (error) {
      // A trial that never answers says nothing new: a later one may have ended the stall.
      if (!(error instanceof DeadlinePassed)) this.isStalled = false;
      else if (!isTrial && !this.isStalled) {
        this.isStalled = true;
        this.trial = undefined;
      }
      throw error;
    }
  }
}
