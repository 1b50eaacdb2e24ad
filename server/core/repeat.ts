import { log } from './log';

/** Runs work now and then, or only on request, and never twice at once. The first failure in a row is logged. */
export function repeat(what: string, intervalMs: number | undefined, work: () => Promise<unknown>) {
  let last: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | undefined;
  let isStopped = false;
  let isFailing = false;

  /** Resolves once a run that began after this call has ended. */
  function now() {
    next ??= last.then(async () => {
      last = next ?? last;
      next = undefined;
      try {
        if (!isStopped) await work();
        isFailing = false;
      } catch (err) {
        if (!isFailing && !isStopped) log.error({ err }, `${what} failed`);
        isFailing = true;
      }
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
