'use client';

import { skipToken, useQuery } from '@tanstack/react-query';
import { uniq } from 'es-toolkit';
import { FolderGit2, Search, SearchX } from 'lucide-react';
import { parseAsString, useQueryStates } from 'nuqs';
import { searchCommand } from '@/components/connect/commands';
import { useFirstPush } from '@/components/connect/use-first-push';
import { api, type Outputs } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { useRepos } from '@/components/repos/repo';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { FilterBar, FilterSelect } from '@/components/ui/filter-bar';
import { PageHeader } from '@/components/ui/page-header';
import { QueryState } from '@/components/ui/query-state';
import { parseAsOption } from '@/components/ui/use-filters';
import { SHARED_TENANT } from '@/server/core/access';
import { counted } from '@/server/core/counted';
import { LANGUAGES } from '@/server/core/languages';
import { PathFilter } from './path-filter';
import { SearchForm } from './search-form';
import { SearchHit } from './search-hit';

const MODES = [
  { value: 'hybrid', label: 'Meaning and words' },
  { value: 'vector', label: 'Meaning only' },
  { value: 'keyword', label: 'Words only' },
] as const;

const asOptions = <Value extends string>(values: readonly Value[]) =>
  values.map((value) => ({ value, label: value }));
const LANGUAGE_OPTIONS = asOptions(LANGUAGES);
const KIND_OPTIONS = asOptions([
  'function',
  'method',
  'class',
  'interface',
  'struct',
  'type',
  'code',
  'doc-section',
] as string[]);

const only = <Value,>(value: Value | null) => (value ? [value] : undefined);

const PARSERS = {
  q: parseAsString.withDefault(''),
  mode: parseAsOption(MODES).withDefault('hybrid'),
  repo: parseAsString,
  path: parseAsString,
  language: parseAsOption(LANGUAGE_OPTIONS),
  kind: parseAsString,
};

const RESULTS_SHOWN = 20;

function NothingAsked({ hasContent }: { hasContent: boolean }) {
  const { slug } = useTenant();
  const firstPush = useFirstPush();
  return (
    <Card>
      {hasContent ? (
        <EmptyState
          icon={Search}
          title="Search as your agents do"
          description="You get the passages that best match, with their path and lines. The CLI gives the same."
          command={searchCommand(slug)}
        />
      ) : (
        <EmptyState
          icon={FolderGit2}
          title="Nothing to search yet"
          description="Push a repo first."
          {...firstPush}
        />
      )}
    </Card>
  );
}

interface ResultsProps {
  answer: Outputs['search'];
  /** Set while a filter narrows the search. */
  clearFilters: (() => void) | undefined;
}

function Results({ answer: { results, degradedReason }, clearFilters }: ResultsProps) {
  return (
    <div className="flex flex-col gap-3">
      {degradedReason && (
        <Callout tone="warning" title="These results may be incomplete">
          {degradedReason}
        </Callout>
      )}
      {results.length === 0 ? (
        <Card>
          <EmptyState
            icon={SearchX}
            title="No matches"
            description="Nothing fits this search. Try other words."
            action={clearFilters && <Button onClick={clearFilters}>Clear filters</Button>}
          />
        </Card>
      ) : (
        <>
          <p role="status" className="text-muted text-xs">
            {counted(results.length, 'passage')}, best first
          </p>
          <ol aria-label="Results" className="flex flex-col gap-3">
            {results.map((hit) => (
              <SearchHit key={`${hit.scope} ${hit.id}`} hit={hit} />
            ))}
          </ol>
        </>
      )}
    </div>
  );
}

export function TenantSearch() {
  const { slug: tenant } = useTenant();
  const [{ q, mode, repo, path, language, kind }, set] = useQueryStates(PARSERS, { history: 'push' });
  const query = q.trim();
  const repos = useRepos().data?.items;
  const repoOptions = asOptions(uniq(repos?.map(({ repoSlug }) => repoSlug) ?? []));
  const filters = { repos: only(repo), paths: only(path), languages: only(language), kinds: only(kind) };
  const search = useQuery(
    api.search.queryOptions(query ? { tenant, query, mode, ...filters, limit: RESULTS_SHOWN } : skipToken, {
      refetchOnWindowFocus: false,
    }),
  );
  const clearFilters =
    mode !== 'hybrid' || Object.values(filters).some(Boolean)
      ? () => set({ mode: null, repo: null, path: null, language: null, kind: null })
      : undefined;
  const hasContent = repos?.length !== 0;

  return (
    <>
      <PageHeader title="Search" description={`Across this tenant's repos and those of ${SHARED_TENANT}.`} />
      <FilterBar>
        <div className="flex min-w-0 basis-full">
          <SearchForm
            query={q}
            onSearch={(typed) => (typed && typed === query ? search.refetch() : set({ q: typed }))}
          />
        </div>
        <FilterSelect label="Mode" options={MODES} value={mode} onChange={(mode) => set({ mode })} />
        <FilterSelect
          label="Repo"
          allLabel="All repos"
          options={repoOptions}
          value={repo}
          onChange={(repo) => set({ repo })}
        />
        <FilterSelect
          label="Language"
          allLabel="All languages"
          options={LANGUAGE_OPTIONS}
          value={language}
          onChange={(language) => set({ language })}
        />
        <FilterSelect
          label="Kind"
          allLabel="All kinds"
          options={KIND_OPTIONS}
          value={kind}
          onChange={(kind) => set({ kind })}
        />
        <PathFilter path={path} onChange={(path) => set({ path })} />
      </FilterBar>
      {query && hasContent ? (
        <QueryState query={search}>
          {(answer) => <Results answer={answer} clearFilters={clearFilters} />}
        </QueryState>
      ) : (
        <NothingAsked hasContent={hasContent} />
      )}
    </>
  );
}
