import { availableParallelism } from 'node:os';
import { Piscina } from 'piscina';
import { log } from './log';
import { workerFile } from './package-files';

const MAX_BULK_THREADS = 8;
/** At 19, a thread gets about 1% of a busy core, which is too little for work that a caller waits for. */
const NICENESS = { bulk: 19, awaited: 5 };

/** `bulk` and `awaited` threads use every core but yield to requests; the one `urgent` thread is always warm. */
export function workerPool<Task, Result>(name: `${string}-worker`, lane: 'bulk' | 'awaited' | 'urgent') {
  const sizing =
    lane === 'urgent'
      ? { minThreads: 1, maxThreads: 1 }
      : {
          minThreads: 0,
          maxThreads: Math.min(availableParallelism(), MAX_BULK_THREADS),
          niceIncrement: NICENESS[lane],
        };
  const pool = new Piscina<Task, Result>({
    filename: workerFile(name),
    idleTimeout: 5 * 60_000,
    recordTiming: false,
    // Otherwise a task that finds no free thread goes to the back of the queue, where it can starve.
    stricterFIFO: true,
    // By default each thread takes tens of megabytes more for garbage that it has yet to collect.
    resourceLimits: { maxYoungGenerationSizeMb: 6 },
    ...sizing,
  });
  pool.on('error', (err) => log.error({ err }, `A ${name} thread failed`));
  return pool;
}
