import { Refusal } from '@/server/core/errors';
import type { Store } from '@/server/store/store';

/** Counts events by key in fixed windows, across replicas. The limit comes with each call, because each tenant has its own. */
export class Throttle {
  private readonly counter: ReturnType<Store['counter']>;

  constructor(
    store: Store,
    windowSeconds: number,
    private readonly what: string,
  ) {
    this.counter = store.counter(what, windowSeconds);
  }

  async spend(key: string, limit: number) {
    const { consumedPoints, msBeforeNext } = await this.counter.consume(key);
    if (consumedPoints <= limit) return;
    const retryAfterSeconds = Math.max(1, Math.ceil(msBeforeNext / 1000));
    const message = `Too many ${this.what}: the limit is ${limit.toLocaleString('en')}. Try again in ${retryAfterSeconds} s.`;
    throw new Refusal('TOO_MANY_REQUESTS', message, { retryAfterSeconds });
  }

  async spent(key: string) {
    return (await this.counter.get(key))?.consumedPoints ?? 0;
  }

  async refund(key: string) {
    await this.counter.reward(key);
  }

  async forget(key: string) {
    await this.counter.delete(key);
  }
}
