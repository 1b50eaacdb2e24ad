'use client';

import { useQuery } from '@tanstack/react-query';
import { PackagePlus, Puzzle } from 'lucide-react';
import { parseAsString } from 'nuqs';
import { api, client, smoothly } from '@/components/console/api';
import { useUnlessOperator } from '@/components/console/session';
import { TenantFilter } from '@/components/tenants/tenant-pickers';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { DataTable } from '@/components/ui/data-table';
import { FilterBar, FilterSelect } from '@/components/ui/filter-bar';
import { PageHeader } from '@/components/ui/page-header';
import { usePager } from '@/components/ui/pager';
import { parseAsOption, useFilters } from '@/components/ui/use-filters';
import { usePanel } from '@/components/ui/use-panel';
import { counted } from '@/server/core/counted';
import { PARSER_STATUSES } from '@/server/core/parser-package';
import { PackagePanel } from './package-panel';
import { parserColumns, STATUSES } from './parser';
import { PublisherKeys } from './publisher-keys';
import { ShippedParsers } from './shipped-parsers';

const statusOptions = PARSER_STATUSES.map((value) => ({ value, label: STATUSES[value].label }));
const filterParsers = { status: parseAsOption(statusOptions), tenant: parseAsString };
const columns = parserColumns({
  header: 'For',
  hideBelow: 'sm',
  cell: ({ tenantId }) => tenantId ?? 'Every tenant',
});

export function ParserRegistry() {
  const unlessOperator = useUnlessOperator();
  const filters = useFilters(filterParsers);
  const { status, tenant } = filters.values;
  const pager = usePager();
  const installing = usePanel('install');
  const query = useQuery(
    api.parsers.list.queryOptions(
      { status: status ?? undefined, tenantId: tenant ?? undefined, cursor: pager.cursor },
      smoothly,
    ),
  );
  const waiting = useQuery(api.deployment.overview.queryOptions()).data?.parsersAwaitingReview ?? 0;

  return (
    <>
      <PageHeader
        title="Parsers"
        description="Code that cuts tenants' files into chunks. All but the shipped ones run in a sandbox, and only while approved."
        actions={
          <Button variant="primary" icon={PackagePlus} unavailable={unlessOperator} onClick={installing.open}>
            Install a parser
          </Button>
        }
      />
      {waiting > 0 && status !== 'pending' && (
        <Callout
          tone="accent"
          title={`${counted(waiting, 'submission')} to review`}
          action={
            <Button size="sm" onClick={() => filters.set({ status: 'pending', tenant: null })}>
              Show only these
            </Button>
          }
        />
      )}
      <FilterBar>
        <FilterSelect
          label="Status"
          allLabel="All statuses"
          options={statusOptions}
          value={status}
          onChange={(status) => filters.set({ status })}
        />
        <TenantFilter value={tenant} onChange={(tenant) => filters.set({ tenant })} />
      </FilterBar>
      <DataTable
        label="Parsers"
        query={query}
        columns={columns}
        rowId={({ id }) => id}
        rowHref={({ id }) => `/parsers/${id}`}
        filters={filters}
        pager={pager}
        empty={{
          icon: Puzzle,
          title: 'No plug-in parsers',
          description: 'What a tenant submits waits here for your review.',
        }}
      />
      <PublisherKeys />
      <ShippedParsers />
      {installing.isOpen && !unlessOperator && (
        <PackagePanel
          title="Install a parser"
          description="It applies to every tenant's pushes at once, with no further review."
          submitLabel="Install"
          send={(offered) => client.parsers.install.mutate(offered)}
          onClose={installing.close}
        />
      )}
    </>
  );
}
