import { availableParallelism } from 'node:os';
import { Piscina } from 'piscina';
import { log } from './log';
import { workerFile } from './package-files';

const MAX_BULK_THREADS = 8;

/** `bulk` threads use every core but yield to requests; the one `urgent` thread is always warm. */
export function workerPool<Task, Result>(name: `${string}-worker`, lane: 'bulk' | 'urgent') {
  const sizing =
    lane === 'bulk'
      ? { minThreads: 0, maxThreads: Math.min(availableParallelism(), MAX_BULK_THREADS), niceIncrement: 19 }
      : { minThreads: 1, maxThreads: 1 };
  const pool = new Piscina<Task, Result>({
    filename: workerFile(name),
    idleTimeout: 5 * 60_000,
    recordTiming: false,
    ...sizing,
  });
  pool.on('error', (err) => log.error({ err }, `A ${name} thread failed`));
  return pool;
}
