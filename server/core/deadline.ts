export class DeadlinePassed extends Error {}

/** Stops waiting for the work when its time is up or `closing` fires, and tells it so through its signal. */
export function withDeadline<Result>(
  milliseconds: number,
  work: (signal: AbortSignal) => Promise<Result>,
  closing?: AbortSignal,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    closing?.throwIfAborted();
    const cancelled = new AbortController();
    const cancel = (reason: unknown) => {
      reject(reason);
      release();
      cancelled.abort(reason);
    };
    const onClosing = () => cancel(closing?.reason);
    const timer = setTimeout(() => cancel(new DeadlinePassed()), milliseconds);
    const release = () => {
      clearTimeout(timer);
      closing?.removeEventListener('abort', onClosing);
    };
    closing?.addEventListener('abort', onClosing);
    work(cancelled.signal).then(resolve, reject).finally(release);
  });
}
