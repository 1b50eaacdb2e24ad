import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { DeadlinePassed } from './deadline';
import { SEARCH_DEADLINE_MS, StallGuard } from './stall-guard';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const never = () => new Promise(() => {});

async function stalledGuard() {
  const guard = new StallGuard();
  const first = guard.run(never).catch((error) => error);
  await vi.advanceTimersByTimeAsync(SEARCH_DEADLINE_MS);
  expect(await first).toBeInstanceOf(DeadlinePassed);
  return guard;
}

test('after one deadline, callers fail before the next could pass, and few reach the service', async () => {
  const guard = await stalledGuard();
  const work = vi.fn(never);
  const outcomes = await Promise.allSettled(Array.from({ length: 50 }, () => guard.run(work)));
  expect(outcomes.every(({ reason }) => reason instanceof DeadlinePassed)).toBe(true);
  expect(work).toHaveBeenCalledOnce();
});

test('a trial that answers serves all who waited, and an earlier one that never does changes nothing', async () => {
  const guard = await stalledGuard();
  await guard.run(never).catch(() => {});
  await vi.advanceTimersByTimeAsync(1000);
  expect(await Promise.all([1, 2].map((value) => guard.run(async () => value)))).toEqual([1, 2]);
  await vi.advanceTimersByTimeAsync(SEARCH_DEADLINE_MS);
  expect(guard.isStalled).toBe(false);
});
