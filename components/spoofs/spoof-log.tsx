'use client';

import { useQuery } from '@tanstack/react-query';
import { Building2, Check, CheckCheck, KeyRound, ShieldCheck } from 'lucide-react';
import { useQueryState } from 'nuqs';
import { useState } from 'react';
import { api, client, smoothly } from '@/components/console/api';
import { useUnlessOperator } from '@/components/console/session';
import { MeasureChart, RangePicker } from '@/components/overview/activity';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { DataTable } from '@/components/ui/data-table';
import { ExportCsvButton } from '@/components/ui/download-button';
import { FilterBar } from '@/components/ui/filter-bar';
import { PageHeader } from '@/components/ui/page-header';
import { usePager } from '@/components/ui/pager';
import { ReviewDialog } from './review-dialog';
import { spoofColumns } from './spoof-columns';
import type { SpoofEvent } from './spoof-event';
import { SpoofFilters, useSpoofFilters } from './spoof-filters';
import { SpoofPanel } from './spoof-panel';

/** The spoof events of one tenant or, without `tenant`, of all. */
export function SpoofLog({ tenant }: { tenant?: string }) {
  const unlessOperator = useUnlessOperator();
  const filters = useSpoofFilters();
  const pager = usePager();
  const [openId, setOpenId] = useQueryState('event', { history: 'push' });
  const [reviewing, setReviewing] = useState<string[]>();

  const page = { ...filters.input, cursor: pager.cursor };
  const query = useQuery(
    tenant
      ? api.tenantSpoofs.list.queryOptions({ ...page, tenant }, smoothly)
      : api.spoofs.list.queryOptions(page, smoothly),
  );
  const fetchCsvPage = (cursor: string | undefined) =>
    tenant
      ? client.tenantSpoofs.export.query({ ...filters.input, cursor, tenant })
      : client.spoofs.export.query({ ...filters.input, cursor });
  const unreviewed = query.data?.items.filter(({ reviewed }) => !reviewed).map(({ id }) => id) ?? [];

  function menuOf({ id, field, identityName, reviewed, credentialId, tenantId }: SpoofEvent) {
    const actions = [
      {
        label: 'Mark reviewed',
        icon: Check,
        unavailable: unlessOperator ?? (reviewed ? 'This event is reviewed.' : undefined),
        onSelect: () => setReviewing([id]),
      },
      {
        label: 'Show only this credential',
        icon: KeyRound,
        onSelect: () => filters.set({ credential: credentialId }),
      },
      ...(tenant
        ? []
        : [
            {
              label: 'Show only this tenant',
              icon: Building2,
              onSelect: () => filters.set({ tenant: tenantId }),
            },
          ]),
    ];
    return { name: `the ${field} claim by ${identityName}`, actions };
  }

  return (
    <>
      <PageHeader
        title="Spoof log"
        description="Claims that conflict with the stamp the server derived. Repeats within an hour count as one event."
        actions={
          <>
            <ExportCsvButton stem={`${tenant ?? 'bulkhead'}-spoofs`} fetchPage={fetchCsvPage} />
            <Button
              icon={CheckCheck}
              loading={query.isPlaceholderData}
              unavailable={
                unlessOperator ?? (unreviewed.length > 0 ? undefined : 'No event on this page is open.')
              }
              onClick={() => setReviewing(unreviewed)}
            >
              Mark page reviewed
            </Button>
          </>
        }
      />
      <Card className="relative">
        <div className="absolute top-2.5 right-3 z-10">
          <RangePicker />
        </div>
        <MeasureChart measure="spoofs" tenant={tenant ?? filters.input.tenantId} height={112} />
      </Card>
      <FilterBar>
        <SpoofFilters withTenant={!tenant} />
      </FilterBar>
      <DataTable
        label="Spoof events"
        query={query}
        columns={spoofColumns({ withTenant: !tenant })}
        rowId={({ id }) => id}
        onRowClick={({ id }) => setOpenId(id)}
        rowMenu={menuOf}
        filters={filters}
        pager={pager}
        empty={{
          icon: ShieldCheck,
          tone: 'success',
          title: 'No spoof events',
          description:
            'A push that claims another tenant, repo, visibility or identity than its own shows here.',
        }}
      />
      {openId && <SpoofPanel id={openId} tenant={tenant} onClose={() => setOpenId(null)} />}
      {reviewing && <ReviewDialog ids={reviewing} onClose={() => setReviewing(undefined)} />}
    </>
  );
}
