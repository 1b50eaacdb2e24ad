import { beforeAll } from 'vitest';
import { fuzzedServer } from '@/test/fuzz/harness';

export const MiB = 2 ** 20;
export const GiB = 2 ** 30;
/** A process that needs more heap than this ends, and the tests after it fail. */
export const CAPPED = { NODE_OPTIONS: '--max-old-space-size=768' };
/** As much as the limits on a whole push let through. */
export const MOST = { characters: 120e6, values: 4.9e6 };

export const world = fuzzedServer(() => CAPPED);
export let server;
export let tenant;
beforeAll(async () => {
  ({ server } = world);
  tenant = await server.tenant();
});

/** One character beyond Latin-1 makes V8 keep the whole text at two bytes each. */
export const letters = (count) => `${'x'.repeat(count - 1)}ā`;
export const listOf = (count, item = '0') => `[${`${item},`.repeat(count - 1)}${item}]`;
export const numbered = (count, make) => Array.from({ length: count }, (_, at) => make(at));
export const textOf = async (answer) => (await answer).text;
export const failureOf = (promise) =>
  promise.then(
    () => 'It was taken.',
    ({ message }) => message,
  );
