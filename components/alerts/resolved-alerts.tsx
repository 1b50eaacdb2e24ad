'use client';

import { useQuery } from '@tanstack/react-query';
import { api, smoothly } from '@/components/console/api';
import { type Column, DataTable } from '@/components/ui/data-table';
import { usePager } from '@/components/ui/pager';
import { TimeAgo } from '@/components/ui/time-ago';
import { type Alert, LIVE } from './alert';
import { SeverityBadge } from './severity-badge';

const COLUMNS: Column<Alert>[] = [
  {
    header: 'Alert',
    cell: ({ title, detail }) => (
      <>
        <p className="font-medium">{title}</p>
        <p className="text-muted text-xs max-sm:hidden">{detail}</p>
      </>
    ),
  },
  { header: 'Severity', hideBelow: 'sm', cell: ({ severity }) => <SeverityBadge severity={severity} /> },
  { header: 'Tenant', mono: true, cell: ({ tenantId }) => tenantId },
  { header: 'Raised', hideBelow: 'xl', cell: ({ raisedAt }) => <TimeAgo time={raisedAt} /> },
  { header: 'Resolved', cell: ({ resolvedAt }) => <TimeAgo time={resolvedAt} /> },
  { header: 'By', hideBelow: 'md', cell: ({ resolvedBy }) => resolvedBy ?? 'Its cause went away' },
];

export function ResolvedAlerts() {
  const pager = usePager();
  const query = useQuery(
    api.alerts.list.queryOptions({ status: 'resolved', cursor: pager.cursor }, { ...smoothly, ...LIVE }),
  );
  return (
    <DataTable
      label="Resolved alerts"
      query={query}
      pager={pager}
      columns={COLUMNS}
      rowId={({ id }) => id}
      empty={{ title: 'No resolved alerts' }}
    />
  );
}
