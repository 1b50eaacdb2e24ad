import { setTimeout as sleep } from 'node:timers/promises';

/** How long the campaign waits before it calls something a hang. Generous, so that a slow machine is not one. */
export const PATIENCE = { answerMs: 90_000, jobMs: 600_000, recoveryMs: 300_000, exitMs: 90_000 };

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
