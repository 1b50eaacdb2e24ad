import { availableParallelism } from 'node:os';
import { clamp } from 'es-toolkit';
import pLimit from 'p-limit';
import { Turns } from '@/server/core/turns';
import { workerPool } from '@/server/core/workers';
import type { Outcome, SandboxTask } from './sandbox';

/** At least two, so that one tenant can never hold them all. */
const LANES = clamp(availableParallelism(), 2, 4);
/** A thread whose engine grew past this, or was stopped by the clock, is ended, which is the only sure way to get the memory back. */
const KEPT_BYTES = 32 * 2 ** 20;

/** Not at low priority: the time limit is by the clock, so a busy server would make sound parsers fail. */
const newLane = () => workerPool<SandboxTask, Outcome[]>('sandbox-worker', 'urgent');

/** The sandbox's threads. Each owner runs one short task at a time, and then goes to the back of the line. */
export class Lanes {
  private readonly turns = new Turns();
  private readonly line = pLimit(LANES);
  private readonly all = new Set<ReturnType<typeof newLane>>();
  private readonly idle: ReturnType<typeof newLane>[] = [];

  /** `work` is called only when its turn has come, so that it can check that the parser may still run. */
  take<Result>(owner: string, work: (run: (task: SandboxTask) => Promise<Outcome[]>) => Promise<Result>) {
    return this.turns.take(owner, () => this.line(() => work((task) => this.run(task))));
  }

  close() {
    return Promise.all([...this.all].map((lane) => lane.destroy()));
  }

  private async run(task: SandboxTask) {
    const lane = this.idle.pop() ?? newLane();
    this.all.add(lane);
    let isReusable = false;
    try {
      const outcomes = await lane.run(task);
      isReusable = outcomes.every(
        (outcome) =>
          outcome.memoryBytes <= KEPT_BYTES && !('failure' in outcome && outcome.failure.kind === 'time'),
      );
      return outcomes;
    } finally {
      if (isReusable) {
        this.idle.push(lane);
      } else {
        this.all.delete(lane);
        await lane.destroy();
      }
    }
  }
}
