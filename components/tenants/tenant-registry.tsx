'use client';

import { useQuery } from '@tanstack/react-query';
import { Building2, KeyRound, Pencil, Plus, Users } from 'lucide-react';
import { parseAsString, useQueryState } from 'nuqs';
import { api, smoothly } from '@/components/console/api';
import { tenantPath } from '@/components/console/navigation';
import { useUnlessOperator } from '@/components/console/session';
import { Button } from '@/components/ui/button';
import { DataTable } from '@/components/ui/data-table';
import { FilterBar, FilterSelect, SearchBox } from '@/components/ui/filter-bar';
import { PageHeader } from '@/components/ui/page-header';
import { usePager } from '@/components/ui/pager';
import { parseAsOption, useFilters } from '@/components/ui/use-filters';
import { usePanel } from '@/components/ui/use-panel';
import { CreateTenantPanel } from './create-tenant-panel';
import { EditTenantPanel } from './edit-tenant-panel';
import { useSuspension } from './suspension';
import { useDeploymentDefaults } from './tenant';
import { tenantColumns } from './tenant-columns';
import { useDeparture } from './use-departure';

const STATUSES = [
  { value: 'active', label: 'Active' },
  { value: 'suspended', label: 'Suspended' },
] as const;

const FILTERS = {
  search: parseAsString.withDefault(''),
  status: parseAsOption(STATUSES),
};

export function TenantRegistry() {
  const unlessOperator = useUnlessOperator();
  const filters = useFilters(FILTERS);
  const pager = usePager();
  const creation = usePanel('create');
  const [editing, setEditing] = useQueryState('edit', { history: 'push' });
  const suspension = useSuspension();
  const departure = useDeparture();
  const { search, status } = filters.values;
  const query = useQuery(
    api.tenants.list.queryOptions(
      { search: search.trim() || undefined, status: status ?? undefined, cursor: pager.cursor },
      smoothly,
    ),
  );

  return (
    <>
      <PageHeader
        title="Tenants"
        description="Everyone who stores knowledge here, and how much of their quota they use."
        actions={
          <Button variant="primary" icon={Plus} unavailable={unlessOperator} onClick={creation.open}>
            New tenant
          </Button>
        }
      />
      <FilterBar>
        <SearchBox label="Search tenants" value={search} onChange={(search) => filters.set({ search })} />
        <FilterSelect
          label="Status"
          allLabel="All statuses"
          options={STATUSES}
          value={status}
          onChange={(status) => filters.set({ status })}
        />
      </FilterBar>
      <DataTable
        label="Tenants"
        query={query}
        columns={tenantColumns(useDeploymentDefaults()?.spoofMode)}
        rowId={({ slug }) => slug}
        rowHref={({ slug }) => tenantPath(slug)}
        rowMenu={(tenant) => ({
          name: tenant.slug,
          actions: [
            { label: 'Tokens', icon: KeyRound, href: tenantPath(tenant.slug, '/tokens') },
            { label: 'Members', icon: Users, href: tenantPath(tenant.slug, '/members') },
            {
              label: 'Edit',
              icon: Pencil,
              unavailable: unlessOperator,
              onSelect: () => setEditing(tenant.slug),
            },
            suspension.actionFor(tenant),
            ...departure.actionsFor(tenant),
          ],
        })}
        filters={filters}
        pager={pager}
        empty={{ icon: Building2, title: 'No tenants yet' }}
      />
      {creation.isOpen && <CreateTenantPanel onClose={creation.close} />}
      {editing && <EditTenantPanel key={editing} slug={editing} onClose={() => setEditing(null)} />}
      {suspension.dialog}
      {departure.dialog}
    </>
  );
}
