import ky, { type AfterResponseHook } from 'ky';

/** What OpenAI's own client tries again. */
const PASSING_STATUSES = [408, 409, 429, 500, 502, 503, 504];
const LONGEST_WAIT_MS = 10_000;

/** OpenAI and Azure may give their wait in milliseconds only, under a name that ky does not read. */
const waitAsTold =
  (retries: number): AfterResponseHook =>
  ({ response: { status, headers }, retryCount }) => {
    const delay = Number(headers.get('retry-after-ms'));
    if (delay > 0 && retryCount < retries && PASSING_STATUSES.includes(status))
      return ky.retry({ delay: Math.min(delay, LONGEST_WAIT_MS) });
  };

/** For a service that embeds or chats. */
export const providerClient = (url: string, key: string | undefined, retries: number) =>
  ky.create({
    prefix: url,
    headers: key ? { authorization: `Bearer ${key}` } : {},
    retry: {
      limit: retries,
      methods: ['post'],
      statusCodes: PASSING_STATUSES,
      maxRetryAfter: LONGEST_WAIT_MS,
    },
    // A hook costs a copy of each answer.
    hooks: { afterResponse: retries > 0 ? [waitAsTold(retries)] : [] },
  });
