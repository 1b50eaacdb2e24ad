import type { Where } from 'chromadb';
import { chunk, groupBy, sum, uniq } from 'es-toolkit';
import type { Substrate } from '@/server/core/access';
import { type ChunkFilter, type Faceted, facetValues, pathPrefixes } from '@/server/core/facets';
import { sha256 } from '@/server/core/ids';

/** Each key slows every write, so a memory has only those that memories are searched by. */
const MEMORY_KEYS = [
  ['repos', 'repoSlug'],
  ['kinds', 'kind'],
] as const;
const KEYS = {
  memory: MEMORY_KEYS,
  kb: [...MEMORY_KEYS, ['languages', 'language'], ['types', 'type']],
} as const;

/** Chroma has no prefix match, so each level of a path is a key, with a digest as its value. Deeper levels are left to the re-check. */
const PATH_LEVELS = { memory: 0, kb: 10 };
/** Chroma Cloud's quota. One longer value would get a whole batch refused. */
const VALUE_BYTES = 8182;
const MOST_QUERIES = 16;

type Predicate = readonly [key: string, value: string];

const predicate = (key: string, value: string): Predicate => [
  key,
  Buffer.byteLength(value) > VALUE_BYTES ? sha256(value) : value,
];

const levelsOf = (substrate: Substrate, path: string) =>
  pathPrefixes(path)
    .slice(0, PATH_LEVELS[substrate])
    .map((prefix, level) => predicate(`path${level}`, sha256(prefix).slice(0, 20)));

export const facetMetadata = (substrate: Substrate, chunk: Faceted): Record<string, string> =>
  Object.fromEntries([
    ...KEYS[substrate].flatMap(([facet, key]) =>
      facetValues(facet, chunk).map((value) => predicate(key, value)),
    ),
    ...levelsOf(substrate, chunk.sourcePath),
  ]);

function anyOf(predicates: Predicate[]): Where {
  const byKey = Object.entries(groupBy(predicates, ([key]) => key)).map(([key, group]) => ({
    [key]: { $in: uniq(group.map(([, value]) => value)) },
  }));
  return byKey.length > 1 ? { $or: byKey } : (byKey[0] as Where);
}

/** Cuts the lists into slices, so that one slice of each fits in a query. The longest is left out if that takes too many. */
function sliced(lists: Predicate[][], room: number): Predicate[][][] {
  const sizes = lists.map(({ length }) => Math.min(length, room));
  for (let over = sum(sizes) - room; over > 0; over--) {
    const widest = Math.max(...sizes);
    sizes[sizes.indexOf(widest)] = widest - 1;
  }
  const queries = lists.reduce((count, { length }, at) => count * Math.ceil(length / (sizes[at] ?? 0)), 1);
  if (queries <= MOST_QUERIES) return lists.map((list, at) => chunk(list, sizes[at] ?? 1));
  return sliced(lists.toSorted((a, b) => b.length - a.length).slice(1), room);
}

/**
 * The conditions of each query that a filter takes, when one query has room for so many predicates. Chroma counts
 * every value of a list as one. The queries may let more through than the filter does, never less.
 */
export function facetQueries(substrate: Substrate, filter: ChunkFilter, room: number): Where[][] {
  const lists = [
    ...KEYS[substrate].map(([facet, key]) => filter[facet]?.map((value) => predicate(key, value)) ?? []),
    filter.paths?.flatMap((path) => levelsOf(substrate, path).slice(-1)) ?? [],
  ].filter(({ length }) => length > 0);
  return sliced(lists, room).reduce<Where[][]>(
    (queries, slices) =>
      queries.flatMap((conditions) => slices.map((slice) => [...conditions, anyOf(slice)])),
    [[]],
  );
}
