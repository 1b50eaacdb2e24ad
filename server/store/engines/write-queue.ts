import { setImmediate } from 'node:timers/promises';
import { clamp } from 'es-toolkit';
import { isDatabaseOutage } from '@/server/store/outage';
import type { Sql } from './engine';

interface Waiting {
  work(sql: Sql): Promise<unknown>;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

interface Transactional {
  $transaction(work: (sql: Sql) => Promise<void>, options: { timeout: number }): Promise<void>;
}

const LONGEST_TRANSACTION_MS = 10 * 60_000;
/** A group takes no more work after this, so its first member is not kept waiting. */
const GROUP_MS = { usual: 15, longest: 250 };

/** Group commit: writes that arrive together share one transaction and one sync. Each can still fail alone. */
export class WriteQueue {
  private readonly waiting: Waiting[] = [];
  private turn: Promise<unknown> = Promise.resolve();

  /** `opening` is the first statement of each transaction. */
  constructor(
    private readonly client: Transactional,
    private readonly opening?: string,
  ) {}

  write<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ work, resolve, reject });
      void this.between(() => this.commitGroup());
    });
  }

  /** Runs while no transaction is open. */
  between<Result>(work: () => Promise<Result>): Promise<Result> {
    const mine = this.turn.then(work);
    this.turn = mine.catch(() => {});
    return mine;
  }

  private async commitGroup() {
    if (this.waiting.length === 0) return;
    // SQLite's driver is synchronous, so without this no other request could join.
    const askedAt = performance.now();
    await setImmediate();
    // On a busy thread, writes get as long a turn as all else has just had, so they do not starve.
    const turnMs = clamp(performance.now() - askedAt, GROUP_MS.usual, GROUP_MS.longest);
    const members = this.waiting.splice(0, 1);
    const answers: (() => void)[] = [];
    try {
      await this.client.$transaction(
        async (sql) => {
          if (this.opening) await sql.$executeRawUnsafe(this.opening);
          const deadline = performance.now() + turnMs;
          for (const member of members) {
            answers.push(await this.attempt(sql, member));
            if (performance.now() < deadline) members.push(...this.waiting.splice(0, 1));
          }
        },
        { timeout: LONGEST_TRANSACTION_MS },
      );
      for (const answer of answers) answer();
    } catch (error) {
      // In an outage, those who wait would each sit out the same timeout, one after another.
      if (isDatabaseOutage(error)) members.push(...this.waiting.splice(0));
      for (const { reject } of members) reject(error);
    }
  }

  private async attempt(sql: Sql, { work, resolve, reject }: Waiting) {
    await sql.$executeRawUnsafe('SAVEPOINT member');
    try {
      const value = await work(sql);
      await sql.$executeRawUnsafe('RELEASE SAVEPOINT member');
      return () => resolve(value);
    } catch (error) {
      // If the error took the whole transaction with it, the whole group fails with that error.
      await Promise.resolve(sql.$executeRawUnsafe('ROLLBACK TO SAVEPOINT member')).catch(() =>
        Promise.reject(error),
      );
      return () => reject(error);
    }
  }
}
