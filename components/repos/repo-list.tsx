'use client';

import { parseAsString } from 'nuqs';
import { useTenant } from '@/components/console/tenant';
import { FilterBar, SearchBox } from '@/components/ui/filter-bar';
import { PageHeader } from '@/components/ui/page-header';
import { useFilters } from '@/components/ui/use-filters';
import { SHARED_TENANT } from '@/server/core/access';
import { useRepos } from './repo';
import { RepoTable } from './repo-table';
import { UploadButton } from './upload-panel';

const FILTERS = { name: parseAsString.withDefault('') };

export function RepoList() {
  const { unless } = useTenant();
  const query = useRepos();
  const filters = useFilters(FILTERS);
  const sought = filters.values.name.trim().toLowerCase();
  const matching = query.data?.items.filter(({ repoSlug }) => repoSlug.toLowerCase().includes(sought));

  return (
    <>
      <PageHeader
        title="Repos"
        description={`The team's repos, private ones of yours and of agents that you sponsor, and those of ${SHARED_TENANT}.`}
        actions={<UploadButton unavailable={unless('kb:write')} />}
      />
      <FilterBar>
        <SearchBox
          label="Filter by name"
          value={filters.values.name}
          onChange={(name) => filters.set({ name })}
        />
      </FilterBar>
      <RepoTable query={{ ...query, data: matching }} filters={filters} />
    </>
  );
}
