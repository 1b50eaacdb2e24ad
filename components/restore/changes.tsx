import { CircleCheck } from 'lucide-react';
import type { Outputs } from '@/components/console/api';
import { Callout } from '@/components/ui/callout';
import { type Column, DataTable, loadedRows } from '@/components/ui/data-table';
import { counted } from '@/server/core/counted';

export type RestoreReport = Outputs['restores']['preview'];
type TenantCounts = RestoreReport['tenants'][number];

const HEADERS = {
  memoriesRestored: 'Memories added',
  memoriesRemoved: 'Memories removed',
  chunksRestored: 'Chunks added',
  chunksRemoved: 'Chunks removed',
  registryRows: 'Access and audit rows',
} as const;

const COUNTS = Object.keys(HEADERS) as (keyof typeof HEADERS)[];

/** What a restore or an import changes in each tenant. A column of nothing but zeros is left out. */
export function ChangeTable({ tenants }: { tenants: TenantCounts[] }) {
  const telling = COUNTS.filter((count) => tenants.some((tenant) => tenant[count] > 0));
  const columns: Column<TenantCounts>[] = [
    { header: 'Tenant', mono: true, cell: ({ tenantId }) => tenantId },
    ...telling.map((count) => ({
      header: HEADERS[count],
      numeric: true,
      cell: (tenant: TenantCounts) => tenant[count],
    })),
  ];
  return (
    <DataTable
      label="Changes"
      query={loadedRows(tenants.filter((tenant) => telling.some((count) => tenant[count] > 0)))}
      columns={columns}
      rowId={({ tenantId }) => tenantId}
      empty={{ icon: CircleCheck, title: 'No differences', description: 'The live data already matches.' }}
    />
  );
}

/** What the data is rebuilt from, and what is missing from that. */
export function Sources({
  backups,
  journalEntries,
  gaps = [],
}: {
  backups: string[];
  journalEntries: number;
  gaps?: string[];
}) {
  return (
    <>
      {gaps.length > 0 && (
        <Callout tone="warning" title="The journal has gaps">
          What was written or deleted in them is unknown.
          <ul className="list-disc pl-5">
            {gaps.map((gap) => (
              <li key={gap}>{gap}</li>
            ))}
          </ul>
        </Callout>
      )}
      <p className="wrap-anywhere text-muted text-xs">
        Read from {backups.length > 0 && `backup ${backups.join(', ')} and `}
        {counted(journalEntries, 'journal entry', 'journal entries')}.
      </p>
    </>
  );
}
