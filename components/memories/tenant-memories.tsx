'use client';

import { parseAsString } from 'nuqs';
import { FilterBar, FilterSelect, SearchBox } from '@/components/ui/filter-bar';
import { PageHeader } from '@/components/ui/page-header';
import { useFilters } from '@/components/ui/use-filters';
import { marksFor } from './marks';
import { useOpenSession, useOwners } from './memory';
import { MemoryResults } from './memory-results';
import { SessionPanel } from './session-panel';
import { SessionTable } from './session-table';

const FILTERS = { q: parseAsString.withDefault(''), owner: parseAsString };

export function TenantMemories() {
  const filters = useFilters(FILTERS);
  const { q, owner } = filters.values;
  const { options } = useOwners();
  const { current, close } = useOpenSession();
  const query = q.trim();
  const marks = marksFor(query);
  return (
    <>
      <PageHeader
        title="Memories"
        description="What agents remember, by session: your own, the team's, and those of the agents you sponsor."
      />
      <FilterBar>
        <SearchBox
          label="Search memories and summaries"
          className="sm:w-96"
          value={q}
          onChange={(q) => filters.set({ q })}
        />
        {!query && (
          <FilterSelect
            label="Owner"
            allLabel="All owners"
            options={options}
            value={owner}
            onChange={(owner) => filters.set({ owner })}
          />
        )}
      </FilterBar>
      {query ? (
        <MemoryResults query={query} marks={marks} />
      ) : (
        <SessionTable scope={owner ?? undefined} filters={filters} />
      )}
      {current && <SessionPanel session={current} marks={marks} onClose={close} />}
    </>
  );
}
