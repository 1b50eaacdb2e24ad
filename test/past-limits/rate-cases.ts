import { LIMITS } from '@/server/core/limits';
import { parserPackage } from '@/test/support/parsers';
import { unique } from '@/test/support/server';
import { failureOf, server } from './world';

/** All the answers, since a rate's window may end at any point among them. */
async function repeat(times, call) {
  const answers = new Set();
  for (let done = 0; done < times; done++) answers.add(await call().then((answer) => answer.text ?? answer));
  return [...answers].join('\n');
}

export const RATE_CASES = {
  'requests by a tenant': [
    5,
    200,
    'a minute',
    async (times) => {
      const hasty = await server.tenant({ requestsPerMinute: 5 });
      return repeat(times, () => hasty.rest('GET', '/repos'));
    },
  ],
  'parser submissions': [
    LIMITS.parserSubmissionsPerDay,
    100,
    'a day',
    async (times) => {
      const eager = await server.tenant();
      return repeat(times, () =>
        eager.rest('POST', `/tenants/${eager.slug}/parsers`, parserPackage({ id: unique('parser') })),
      );
    },
  ],
  'password attempts': [
    LIMITS.signInAttemptsPerQuarterHour,
    30,
    'in 15 minutes',
    (times) => {
      const email = `${unique('nobody')}@example.test`;
      return repeat(times, () => failureOf(server.nobody.signIn(email)));
    },
  ],
  'failed authentications': [
    LIMITS.failedAuthenticationsPerMinute,
    600,
    'a minute',
    (times) => repeat(times, () => server.as('wrong').rest('GET', '/me')),
  ],
};
