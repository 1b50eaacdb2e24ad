// A search needs several turns of the event loop. Without this, each would wait behind a slice of bulk work.
import { setImmediate } from 'node:timers/promises';
import pTimeout from 'p-timeout';

/** So that a slow search, or a stream of them, cannot stop bulk work. */
const LONGEST_MS = 30;

const underWay = new Set<Promise<unknown>>();

export function withRightOfWay<Result>(work: Promise<Result>): Promise<Result> {
  const claim: Promise<unknown> = pTimeout(work, { milliseconds: LONGEST_MS, message: false })
    .catch(() => {})
    .finally(() => underWay.delete(claim));
  underWay.add(claim);
  return work;
}

/** Bulk work calls this between its slices. */
export async function giveWay() {
  await setImmediate();
  await Promise.all(underWay);
}
