import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonPieces } from './json-pieces';

test('the pieces of a large value are small, and join to its JSON', async () => {
  const edge = fc.string({ unit: fc.constantFrom('a', '"', '😀', '\ud800', '\0'), maxLength: 6 });
  const property = fc.property(fc.jsonValue(), edge, (small, text) => {
    const long = 'x'.repeat(2 ** 20 - 2) + text + 'y'.repeat(2 ** 20);
    const value = { small, unset: undefined, list: [small, { long }] };
    const pieces = [...jsonPieces(value)];
    expect(pieces.join('') === JSON.stringify(value)).toBe(true);
    expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThan(2 ** 20 + 100);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});
