import { expect } from 'vitest';

/** At any door: a 503 that says when to come back, and names the cause. */
export function expectRetryable({ status, headers, body }, cause) {
  expect([status, headers.get('retry-after'), (body.error ?? body).message]).toEqual([
    503,
    expect.stringMatching(/^[1-9]\d*$/),
    expect.stringMatching(cause),
  ]);
}
