import { DatabaseBackup } from 'lucide-react';
import { useState } from 'react';
import type { Outputs } from '@/components/console/api';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { type Column, DataTable, loadedRows } from '@/components/ui/data-table';
import { formatBytes } from '@/components/ui/format';
import { Section } from '@/components/ui/section';
import { TimeAgo } from '@/components/ui/time-ago';
import { counted } from '@/server/core/counted';

export type BackupList = Outputs['backups']['list'];
type Backup = BackupList['items'][number];

const NEWEST_SHOWN = 8;

const COLUMNS: Column<Backup>[] = [
  { header: 'Taken', cell: ({ createdAt }) => <TimeAgo time={createdAt} /> },
  {
    header: 'Kind',
    cell: ({ kind, isShort, isEncrypted }) => (
      <span className="flex flex-wrap gap-1">
        <Badge>{kind}</Badge>
        {isEncrypted && <Badge>encrypted</Badge>}
        {isShort && <Badge tone="warning">Taken after a loss</Badge>}
      </span>
    ),
  },
  { header: 'ID', mono: true, hideBelow: 'xl', cell: ({ id }) => id },
  {
    header: 'Covers',
    hideBelow: 'md',
    cell: ({ tenant, tenants }) => tenant ?? counted(tenants, 'tenant'),
  },
  { header: 'Memories', numeric: true, hideBelow: 'sm', cell: ({ memories }) => memories },
  {
    header: 'Chunks',
    numeric: true,
    hideBelow: 'sm',
    cell: ({ chunks }) => chunks ?? <span className="text-muted">Pruned</span>,
  },
  { header: 'Size', numeric: true, cell: ({ bytes }) => formatBytes(bytes) },
];

export function BackupTable({ items, unusable }: BackupList) {
  const [showsAll, setShowsAll] = useState(false);
  return (
    <Section
      title="Stored backups"
      description={
        items.some(({ isShort }) => isShort) &&
        'A restore passes over a backup that was taken after a loss, and starts from an earlier one.'
      }
      actions={
        items.length > NEWEST_SHOWN && (
          <Button size="sm" onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? 'Show the newest' : `Show all ${items.length}`}
          </Button>
        )
      }
    >
      {unusable.map(({ id, fault }) => (
        <Callout key={id} tone="danger" title={`Backup ${id} cannot be used`}>
          <p className="first-letter:uppercase">{fault}</p>
        </Callout>
      ))}
      <DataTable
        label="Stored backups"
        query={loadedRows(showsAll ? items : items.slice(0, NEWEST_SHOWN))}
        columns={COLUMNS}
        rowId={({ id }) => id}
        rowMenu={({ id }) => ({ name: id })}
        empty={{
          icon: DatabaseBackup,
          title: 'No backups yet',
          description: 'Until the first one, only the journal protects memories.',
        }}
      />
    </Section>
  );
}
