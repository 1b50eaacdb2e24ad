import { setImmediate } from 'node:timers/promises';

interface Waiting<Sql> {
  work(sql: Sql): Promise<unknown>;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

interface Transactional<Sql> {
  $transaction(work: (sql: Sql) => Promise<void>, options: { timeout: number }): Promise<void>;
}

const LONGEST_TRANSACTION_MS = 10 * 60_000;
/** A group takes no more work after this, so its first member is not kept waiting. */
const GROUP_MS = 15;

/** Group commit: writes that arrive together share one transaction and one sync. Each can still fail alone. */
export class WriteQueue<Sql extends { $executeRawUnsafe(statement: string): PromiseLike<unknown> }> {
  private readonly waiting: Waiting<Sql>[] = [];
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly client: Transactional<Sql>) {}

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
    // The driver is synchronous, so without this no other request could join.
    await setImmediate();
    const members = this.waiting.splice(0, 1);
    const answers: (() => void)[] = [];
    const deadline = performance.now() + GROUP_MS;
    try {
      await this.client.$transaction(
        async (sql) => {
          for (const member of members) {
            answers.push(await this.attempt(sql, member));
            if (performance.now() < deadline) members.push(...this.waiting.splice(0, 1));
          }
        },
        { timeout: LONGEST_TRANSACTION_MS },
      );
      for (const answer of answers) answer();
    } catch (error) {
      for (const { reject } of members) reject(error);
    }
  }

  private async attempt(sql: Sql, { work, resolve, reject }: Waiting<Sql>) {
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
