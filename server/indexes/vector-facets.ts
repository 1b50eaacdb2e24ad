import type { Where } from 'chromadb';
import { groupBy } from 'es-toolkit';
import { type ChunkFilter, type Faceted, facetValues, pathPrefixes } from '@/server/core/facets';

const KEYS = [
  ['repos', 'repoSlug'],
  ['kinds', 'kind'],
  ['languages', 'language'],
  ['types', 'type'],
] as const;

/** Chroma has no prefix match, so each level of a path is a key. Deeper levels are left to the re-check. */
const PATH_LEVELS = 10;

const levelsOf = (path: string) =>
  pathPrefixes(path)
    .slice(0, PATH_LEVELS)
    .map((prefix, level) => [`path${level}`, prefix] as const);

export const facetMetadata = (chunk: Faceted): Record<string, string> =>
  Object.fromEntries([
    ...KEYS.flatMap(([facet, key]) => facetValues(facet, chunk).map((value) => [key, value])),
    ...levelsOf(chunk.sourcePath),
  ]);

export function facetConditions(filter: ChunkFilter): Where[] {
  const conditions: Where[] = KEYS.flatMap(([facet, key]) =>
    filter[facet] ? [{ [key]: { $in: [...filter[facet]] } }] : [],
  );
  const deepest = filter.paths?.flatMap((path) => levelsOf(path).slice(-1)) ?? [];
  const byLevel: Where[] = Object.entries(groupBy(deepest, ([key]) => key)).map(([key, levels]) => ({
    [key]: { $in: levels.map(([, prefix]) => prefix) },
  }));
  return [...conditions, ...(byLevel.length > 1 ? [{ $or: byLevel }] : byLevel)];
}
