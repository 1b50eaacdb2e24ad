'use client';

import { useQuery } from '@tanstack/react-query';
import { ListFilter, ScrollText } from 'lucide-react';
import { parseAsString, useQueryState } from 'nuqs';
import { smoothly } from '@/components/console/api';
import { TenantFilter } from '@/components/tenants/tenant-pickers';
import { DataTable } from '@/components/ui/data-table';
import { ExportCsvButton } from '@/components/ui/download-button';
import { FilterBar, FilterSelect, SearchBox } from '@/components/ui/filter-bar';
import { PageHeader } from '@/components/ui/page-header';
import { usePager } from '@/components/ui/pager';
import { PeriodFilter, parseAsPeriod, usePeriodStart } from '@/components/ui/period-filter';
import { useFilters } from '@/components/ui/use-filters';
import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import { actionOptions } from './actions';
import { auditApi } from './audit-api';
import { auditColumns } from './audit-columns';
import { AuditPanel } from './audit-panel';
import { type AuditRow, keyOf } from './audit-row';
import { Verification } from './verification';

const FILTERS = {
  actor: parseAsString.withDefault(''),
  chain: parseAsString,
  action: parseAsString,
  period: parseAsPeriod,
};

/** The audit chain of one tenant or, without `tenant`, every chain. */
export function AuditLog({ tenant }: { tenant?: string }) {
  const calls = auditApi(tenant);
  const filters = useFilters(FILTERS);
  const pager = usePager();
  const [openKey, setOpenKey] = useQueryState('row', { history: 'push' });
  const { actor, chain, action, period } = filters.values;
  const filter = {
    actor: actor.trim() || undefined,
    chain: chain || undefined,
    action: action || undefined,
    since: usePeriodStart(period),
  };
  const query = useQuery({ ...calls.list({ ...filter, cursor: pager.cursor }), ...smoothly });

  function menuOf(row: AuditRow) {
    const narrowings = { actor: row.actorName, action: row.action, ...(!tenant && { chain: row.chain }) };
    const actions = Object.entries(narrowings).map(([name, value]) => ({
      label: `Show only this ${name}`,
      icon: ListFilter,
      onSelect: () => filters.set({ [name]: value }),
    }));
    return { id: row.hash, name: `row ${row.seq} of ${row.chain}`, actions };
  }

  return (
    <>
      <PageHeader
        title="Audit log"
        description={`Who changed what${tenant ? ' in this tenant' : ''}, with the values before and after.`}
        actions={
          <ExportCsvButton
            stem={`${tenant ?? 'bulkhead'}-audit`}
            fetchPage={(cursor) => calls.csvPage({ ...filter, cursor })}
          />
        }
      />
      <Verification tenant={tenant} />
      <FilterBar>
        <SearchBox
          label="Actor"
          placeholder="Exact actor name or email"
          value={actor}
          onChange={(actor) => filters.set({ actor })}
        />
        {!tenant && (
          <TenantFilter
            leading={[{ value: DEPLOYMENT_CHAIN, label: 'Deployment only' }]}
            value={chain}
            onChange={(chain) => filters.set({ chain })}
          />
        )}
        <FilterSelect
          label="Action"
          allLabel="All actions"
          options={actionOptions(query.data?.items ?? [])}
          value={action}
          onChange={(action) => filters.set({ action })}
        />
        <PeriodFilter value={period} onChange={(period) => filters.set({ period })} />
      </FilterBar>
      <DataTable
        label="Audit rows"
        query={query}
        columns={auditColumns({ withChain: !tenant })}
        rowId={keyOf}
        onRowClick={(row) => setOpenKey(keyOf(row))}
        rowMenu={menuOf}
        filters={filters}
        pager={pager}
        empty={{ icon: ScrollText, title: 'No audit rows', description: 'Every change is recorded here.' }}
      />
      {openKey && <AuditPanel rowKey={openKey} tenant={tenant} onClose={() => setOpenKey(null)} />}
    </>
  );
}
