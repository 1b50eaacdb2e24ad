import { Badge } from '@/components/ui/badge';
import type { Column } from '@/components/ui/data-table';
import { formatBytes } from '@/components/ui/format';
import { UsageFigure } from '@/components/ui/meter';
import { TimeAgo } from '@/components/ui/time-ago';
import { SHARED_TENANT, type SpoofMode } from '@/server/core/access';
import { SPOOF_MODE_LABELS, TENANT_LABELS, type Tenant } from './tenant';

export const tenantColumns = (defaultMode: SpoofMode | undefined): Column<Tenant>[] => [
  {
    header: 'Tenant',
    cell: ({ name, slug }) => (
      <>
        <span className="wrap-anywhere block">{name}</span>
        <span className="wrap-anywhere block font-mono font-normal text-muted text-xs">{slug}</span>
      </>
    ),
  },
  {
    header: 'Status',
    cell: ({ slug, status, label, eraseAt }) => (
      <span className="flex flex-wrap gap-1">
        <Badge dot tone={status === 'active' ? 'success' : 'danger'}>
          {status === 'active' ? 'Active' : 'Suspended'}
        </Badge>
        {eraseAt && <Badge tone="danger">Erasure scheduled</Badge>}
        {label && <Badge tone="accent">{TENANT_LABELS[label]}</Badge>}
        {slug === SHARED_TENANT && <Badge>Read by all</Badge>}
      </span>
    ),
  },
  {
    header: 'Spoof mode',
    hideBelow: 'md',
    cell: ({ spoofMode }) =>
      spoofMode ? (
        SPOOF_MODE_LABELS[spoofMode]
      ) : (
        <span className="text-muted">Default{defaultMode && ` (${defaultMode})`}</span>
      ),
  },
  { header: 'Repos', numeric: true, hideBelow: 'xl', cell: ({ usage }) => usage.repos },
  {
    header: 'Chunks',
    numeric: true,
    hideBelow: 'sm',
    cell: ({ usage, maxChunks }) => <UsageFigure label="Chunks" used={usage.chunks} limit={maxChunks} />,
  },
  {
    header: 'Storage',
    numeric: true,
    hideBelow: 'sm',
    cell: ({ usage, maxBytes }) => (
      <UsageFigure label="Storage" used={usage.bytes} limit={maxBytes} format={formatBytes} />
    ),
  },
  {
    header: 'Memories',
    numeric: true,
    hideBelow: 'lg',
    cell: ({ usage, maxMemories }) => (
      <UsageFigure label="Memories" used={usage.memories} limit={maxMemories} />
    ),
  },
  { header: 'Created', hideBelow: 'xl', cell: ({ createdAt }) => <TimeAgo time={createdAt} /> },
];
