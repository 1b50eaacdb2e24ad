import { randomUUID } from 'node:crypto';
import { Turns } from '@/server/core/turns';

export type Manner = 'wait' | 'try' | 'share';

export interface Hold {
  lost: AbortSignal;
  release(): Promise<void>;
}

/** Extends locks to other processes. */
export interface Arbiter {
  /** Undefined when another process is in the way. */
  acquire(key: string, manner: Manner, giveUp?: AbortSignal): Promise<Hold | undefined>;
  heldAmong(keys: string[]): Promise<string[]>;
  /** Returns the names of the terms in which a process that has joined differs, and joins only if there are none. */
  join(terms: Record<string, string>): Promise<string[]>;
  members(term: string): Promise<number>;
}

/** `lost` fires when the lock can no longer be counted on, so long work should stop. */
type Work<Result> = (lost: AbortSignal) => Promise<Result>;

/** The term in which processes differ when one of them has to be alone. */
export const COMPANY = 'company';

const JOINING = 'a joining';
const NEVER_LOST = new AbortController().signal;

/** Named locks for the whole deployment. A process that dies lets go of its own. */
export class Locks {
  private readonly turns = new Turns();

  constructor(private readonly arbiter?: Arbiter) {}

  /** Whether other processes can work on the same database. */
  get isShared() {
    return this.arbiter !== undefined;
  }

  /** Waits for its turn. */
  take<Result>(key: string, work: Work<Result>, giveUp?: AbortSignal) {
    return this.holding(key, 'wait', work, giveUp) as Promise<Result>;
  }

  /** Does nothing, and gives undefined, if the lock is taken. */
  async tryTake<Result>(key: string, work: Work<Result>) {
    return this.turns.isTaken(key) ? undefined : this.holding(key, 'try', work);
  }

  /** Waits for its turn here, and runs beside other processes that share. Undefined if one has taken the lock. */
  share<Result>(key: string, work: Work<Result>) {
    return this.holding(key, 'share', work);
  }

  async heldAmong(keys: string[]) {
    const here = keys.filter((key) => this.turns.isTaken(key));
    return new Set([...here, ...((keys.length > 0 && (await this.arbiter?.heldAmong(keys))) || [])]);
  }

  /** Joins the processes on this database, or says what stands in the way. Without terms, it must be alone. */
  async join(terms: Record<string, string> | undefined): Promise<string[]> {
    const { arbiter } = this;
    const company = terms ? 'welcome' : randomUUID();
    return arbiter ? this.take(JOINING, () => arbiter.join({ [COMPANY]: company, ...terms })) : [];
  }

  /** For a process that has not joined. Whoever tries to join meanwhile waits. */
  alone<Result>(work: (isAlone: boolean) => Promise<Result>) {
    return this.take(JOINING, async () => work(!(await this.arbiter?.members(COMPANY))));
  }

  async replicas() {
    return (await this.arbiter?.members(COMPANY)) || 1;
  }

  private holding<Result>(key: string, manner: Manner, work: Work<Result>, giveUp?: AbortSignal) {
    return this.turns.take(key, async () => {
      if (!this.arbiter) return work(NEVER_LOST);
      const hold = await this.arbiter.acquire(key, manner, giveUp);
      return hold && work(hold.lost).finally(hold.release);
    });
  }
}
