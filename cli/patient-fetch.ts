import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, messageOf } from '@/server/core/errors';
import { note } from './output';

const RATE_LIMITS = { waits: 3, longestSeconds: 60 };
const DEFAULT_WAIT_SECONDS = 2;
/** Ours, and what a proxy answers when it has no server to ask. */
const OUTAGE_STATUSES = [502, 503, 504];

const isJson = (response: Response) => response.headers.get('content-type')?.includes('json');
const retryAfter = (response: Response) =>
  Number(response.headers.get('retry-after')) || DEFAULT_WAIT_SECONDS;

async function causeOf(response: Response, origin: string) {
  const body = isJson(response) ? await response.json().catch(() => undefined) : undefined;
  // A server that awaits a restore has no tRPC door, and answers in REST's form.
  const message = body?.error?.message ?? body?.message;
  return typeof message === 'string' ? message : `${origin} answered ${response.status}.`;
}

/**
 * Makes the `fetch`es of one command. Each waits out a rate limit, under which nothing was done. A call that an outage
 * cut off may have taken effect, so it is sent again only if it can be repeated without harm.
 */
export function patientFetches(patienceSeconds: number) {
  let hasAnswered = false;

  return (isRepeatable: boolean) => async (url: RequestInfo | URL, init?: RequestInit) => {
    const { origin } = new URL(String(url));
    let secondsLeft = isRepeatable ? patienceSeconds : 0;
    let rateWaitsLeft = RATE_LIMITS.waits;

    async function waitOut(cause: string, seconds: number) {
      if (seconds > secondsLeft) throw new Error(cause);
      secondsLeft -= seconds;
      note(`${cause} Waiting ${seconds} s.`);
      await sleep(seconds * 1000);
    }

    for (;;) {
      // The body is read here, so that a connection that breaks halfway through it is retried too.
      const response = await fetch(url, init)
        .then(async (head) => new Response(head.body && (await head.arrayBuffer()), head))
        .catch(async (error) => {
          const fault = `${origin} cannot be reached (${codeOf(error.cause) ?? messageOf(error.cause ?? error)}).`;
          if (codeOf(error.cause) === 'ERR_SSL_WRONG_VERSION_NUMBER')
            throw new Error(`${fault} It speaks no TLS: try http://.`);
          if (!hasAnswered) throw new Error(`${fault} Start the server, or check that this is its address.`);
          await waitOut(fault, DEFAULT_WAIT_SECONDS);
        });
      if (!response) continue;
      hasAnswered = true;
      const seconds = retryAfter(response);
      if (
        response.status === 429 &&
        response.headers.has('retry-after') &&
        seconds <= RATE_LIMITS.longestSeconds &&
        rateWaitsLeft-- > 0
      ) {
        note(`The server is busy; trying again in ${seconds} s.`);
        await sleep(seconds * 1000);
      } else if (OUTAGE_STATUSES.includes(response.status)) {
        await waitOut(await causeOf(response, origin), seconds);
      } else if (isJson(response)) {
        return response;
      } else {
        throw new Error(
          `${origin} answered ${response.status}, and not as Bulkhead does. Check BULKHEAD_URL.`,
        );
      }
    }
  };
}
