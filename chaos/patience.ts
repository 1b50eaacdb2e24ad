import { setTimeout as sleep } from 'node:timers/promises';

/** How long the campaign waits before it calls something a hang. */
export const PATIENCE = { answerMs: 30_000, jobMs: 180_000, recoveryMs: 120_000, exitMs: 30_000 };

/** Whether it came true in time. */
export async function eventually(isTrue, deadlineMs, intervalMs = 100) {
  for (const deadline = performance.now() + deadlineMs; !(await isTrue()); await sleep(intervalMs))
    if (performance.now() > deadline) return false;
  return true;
}

export const answers = (url) =>
  fetch(url, { signal: AbortSignal.timeout(5000) }).then(
    (response) => response.arrayBuffer().then(() => response.ok),
    () => false,
  );
