import type { Column } from '@/components/ui/data-table';
import { TimeAgo } from '@/components/ui/time-ago';
import { Claim, OutcomeBadge, ReviewBadge, type SpoofEvent } from './spoof-event';

export const spoofColumns = ({ withTenant }: { withTenant: boolean }): Column<SpoofEvent>[] => [
  { header: 'Claim', className: 'sm:w-1/4 sm:min-w-44 sm:max-w-0', cell: (event) => <Claim event={event} /> },
  { header: 'Field', mono: true, hideBelow: 'md', cell: ({ field }) => field },
  { header: 'Outcome', hideBelow: 'sm', cell: ({ outcome }) => <OutcomeBadge outcome={outcome} /> },
  {
    header: 'Sender',
    hideBelow: 'md',
    className: 'w-1/4 min-w-32 sm:max-w-0',
    cell: ({ identityName, tenantId, address }) => (
      <>
        <span className="block truncate">{identityName}</span>
        <span className="block truncate font-mono text-muted text-xs">
          {withTenant ? `${tenantId} · ${address}` : address}
        </span>
      </>
    ),
  },
  { header: 'Count', numeric: true, hideBelow: 'sm', cell: ({ count }) => count },
  { header: 'Last seen', hideBelow: 'xl', cell: ({ lastAt }) => <TimeAgo time={lastAt} /> },
  { header: 'Status', cell: ({ reviewed }) => <ReviewBadge reviewed={reviewed} /> },
];
