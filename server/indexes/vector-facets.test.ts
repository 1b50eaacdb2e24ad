import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { passes } from '@/server/core/facets';
import { facetMetadata, facetQueries } from './vector-facets';

const leaves = (where) => (where.$or ? where.$or : [where]).flatMap(Object.entries);
const matches = (metadata, conditions) =>
  conditions.every((where) => leaves(where).some(([key, { $in }]) => $in.includes(metadata[key])));

const word = fc.constantFrom(...'abcdefghijkl');
const path = fc
  .array(fc.constantFrom('a', 'b'), { minLength: 1, maxLength: 3 })
  .map((parts) => parts.join('/'));
const list = (value) =>
  fc.option(fc.array(value, { minLength: 1, maxLength: 40, size: 'max' }), { nil: undefined });

test('the queries for a filter fit their room, and between them miss nothing that passes it', async () => {
  await fc.assert(
    fc.property(
      fc.record({ repoSlug: word, kind: word, sourcePath: path }),
      fc.record({ repos: list(word), kinds: list(word), paths: list(path) }),
      fc.constantFrom(0, 1, 2, 6, 8, Infinity),
      (chunk, filter, room) => {
        const queries = facetQueries('kb', filter, room);
        expect(queries.length).toBeLessThanOrEqual(room === Infinity ? 1 : 16);
        for (const conditions of queries)
          expect(conditions.flatMap(leaves).flatMap(([, { $in }]) => $in).length).toBeLessThanOrEqual(room);
        const isFound = queries.some((conditions) => matches(facetMetadata('kb', chunk), conditions));
        if (room === Infinity || passes(chunk, filter)) expect(isFound).toBe(passes(chunk, filter));
      },
    ),
    { seed: 8, numRuns: 500 },
  );
});
