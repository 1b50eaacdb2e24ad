import type { IncomingMessage, ServerResponse } from 'node:http';
import type { RequestOrigin } from '@/server/core/grant';
import { log } from '@/server/core/log';
import { metrics } from '@/server/core/metrics';
import { notesOn } from '@/server/core/request-notes';

/** An outage or a flood fails thousands of requests a second, and writing a line holds the main thread. */
const FAILURES_LOGGED_PER_SECOND = 100;
/** The usual stand-in for a status, when the caller hung up first. */
const HUNG_UP = 499;

let failuresThisSecond = 0;

function endSecond() {
  const count = failuresThisSecond - FAILURES_LOGGED_PER_SECOND;
  if (count > 0) log.warn({ count }, 'More requests failed than were logged');
  failuresThisSecond = 0;
}

function levelFor(status: number, hasFailed: boolean) {
  if (!hasFailed) return 'debug';
  const level = status >= 500 ? 'warn' : 'info';
  if (log.isLevelEnabled('debug') || !log.isLevelEnabled(level)) return level;
  if (failuresThisSecond++ === 0) setTimeout(endSecond, 1000).unref();
  return failuresThisSecond > FAILURES_LOGGED_PER_SECOND ? 'debug' : level;
}

/** Counts a request and logs it when it ends. Never its URL or a refusal's words, which can quote content. */
export function followRequest({ method }: IncomingMessage, response: ServerResponse, origin: RequestOrigin) {
  const startedAt = performance.now();
  metrics.requestsUnderWay.inc();
  response.once('close', () => {
    const status = response.writableEnded ? response.statusCode : HUNG_UP;
    const { outage, ...notes } = notesOn(origin);
    metrics.requestsUnderWay.dec();
    metrics.requests.inc({ door: notes.door, status });
    if (outage) metrics.outages.inc({ dependency: outage.dependency });
    const level = levelFor(status, notes.code !== undefined || (status >= 400 && status !== HUNG_UP));
    if (!log.isLevelEnabled(level)) return;
    const durationMs = Math.round(performance.now() - startedAt);
    const facts = { requestId: origin.id, address: origin.address, method, status, durationMs, ...notes };
    log[level]({ ...facts, ...(outage && { dependency: outage.dependency, err: outage }) }, 'Request');
  });
}
