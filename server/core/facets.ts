// What a search can be narrowed by. Both indexes and the re-check take their values from here.
import { languageOf } from './languages';

/** The contract's document types, each with the paths that have it. The first match decides. */
const TYPE_PATHS = {
  test: /(^|\/)(tests?|__tests__|specs?|e2e)\/|[._-](test|spec)\.\w+$|(^|\/)test_[^/]+$/i,
  example: /(^|\/)(examples?|samples?|demos?)\//i,
  adr: /(^|\/)(adrs?|decisions)\//i,
  blog: /(^|\/)(blogs?|_posts)\//i,
  release: /(^|\/)(releases?|release-notes)\/[^/]+\.md$|(^|\/)(changelog|changes|history)(\.(md|rst|txt))?$/i,
  ticket: /(^|\/)(issues|tickets)\/.*\.md$/i,
  skill: /(^|\/)skills\/.*\.md$|(^|\/)skill\.md$/i,
  concept: /(^|\/)concepts\/.*\.md$/i,
  guide: /\.(md|mdx|markdown|rst|adoc|txt|html?|pdf|docx)$/i,
  src: /./,
};

export type DocumentType = keyof typeof TYPE_PATHS;
export const DOCUMENT_TYPES = Object.keys(TYPE_PATHS) as DocumentType[];

export const FACETS = ['repos', 'kinds', 'languages', 'types', 'paths'] as const;
export type Facet = (typeof FACETS)[number];

/** Narrows a search. A missing list allows everything; an empty one, nothing. */
export type ChunkFilter = { [Name in Facet]?: readonly string[] | undefined };

export interface Faceted {
  repoSlug: string;
  sourcePath: string;
  kind: string;
}

/** `a/b/c.ts` gives `a`, `a/b` and `a/b/c.ts`. */
export const pathPrefixes = (path: string) =>
  [...path.matchAll(/(?<=.)(?:\/|$)/gs)].map(({ index }) => path.slice(0, index));

const typeOf = ({ kind, sourcePath }: Faceted) =>
  Object.hasOwn(TYPE_PATHS, kind) ? kind : DOCUMENT_TYPES.find((type) => TYPE_PATHS[type].test(sourcePath));

const VALUES: Record<Facet, (chunk: Faceted) => (string | undefined)[]> = {
  repos: ({ repoSlug }) => [repoSlug],
  kinds: ({ kind }) => [kind],
  languages: ({ sourcePath }) => [languageOf(sourcePath)],
  types: (chunk) => [typeOf(chunk)],
  paths: ({ sourcePath }) => pathPrefixes(sourcePath),
};

export const facetValues = (facet: Facet, chunk: Faceted) =>
  VALUES[facet](chunk).filter((value) => value !== undefined);

export const passes = (chunk: Faceted, filter: ChunkFilter) =>
  FACETS.every(
    (facet) => !filter[facet] || facetValues(facet, chunk).some((value) => filter[facet]?.includes(value)),
  );

/** The caller's filter within what the Grant allows in a scope. */
export function narrow(filter: ChunkFilter, allowedRepos: readonly string[] | null): ChunkFilter {
  if (!allowedRepos) return filter;
  return { ...filter, repos: filter.repos?.filter((repo) => allowedRepos.includes(repo)) ?? allowedRepos };
}

export const allowsNothing = (filter: ChunkFilter) => FACETS.some((facet) => filter[facet]?.length === 0);
