import { log } from './log';

/** Runs work now and then, or only on request, and never twice at once. A failure is logged, and the next run goes ahead. */
export function repeat(what: string, intervalMs: number | undefined, work: () => Promise<unknown>) {
  let last: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | undefined;
  let isStopped = false;

  /** Resolves once a run that began after this call has ended. */
  function now() {
    next ??= last.then(async () => {
      last = next ?? last;
      next = undefined;
      if (!isStopped) await work().catch((err) => log.error({ err }, `${what} failed`));
    });
    return next;
  }

  const timer = intervalMs === undefined ? undefined : setInterval(now, intervalMs).unref();
  return {
    now,
    async stop() {
      isStopped = true;
      clearInterval(timer);
      await last;
    },
  };
}
