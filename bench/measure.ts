import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

export const say = (line) => console.error(line);
export const rounded = (number) => Number(number.toPrecision(3));

export const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];

export async function timed(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

const CALLS_PER_TURN = 10;
/** A model's threads spin for a while after its last run, which must not be charged to the next side. */
const SETTLE_MS = 30;

/** The times of several calls, after a warm-up. They take turns, so that a busy moment costs all of them alike. */
export async function inTurns(calls, rounds) {
  const times = calls.map(() => []);
  const turn = Math.min(CALLS_PER_TURN, rounds);
  for (let done = -turn; done < rounds; done += turn) {
    for (const [at, call] of calls.entries()) {
      await sleep(SETTLE_MS);
      for (let count = 0; count < turn; count++) {
        const ms = await timed(call);
        if (done >= 0) times[at].push(ms);
      }
    }
  }
  return times;
}

export const medians = async (calls, rounds = 40) =>
  (await inTurns(calls, rounds)).map((times) => percentile(times, 0.5));

export async function until(isDone, intervalMs = 100) {
  while (!(await isDone())) await sleep(intervalMs);
}

/** Linux only. */
export function residentMiB(pid) {
  try {
    return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

/** Runs work while sampling the memory of the processes that `pids` names. */
export async function withPeakMemory(pids, work) {
  let peakMiB = 0;
  const sample = () => {
    peakMiB = Math.max(
      peakMiB,
      pids().reduce((sum, pid) => sum + residentMiB(pid), 0),
    );
  };
  const timer = setInterval(sample, 25);
  const ms = await timed(work).finally(() => clearInterval(timer));
  sample();
  return { ms, peakMiB };
}
