'use client';

import { useQuery } from '@tanstack/react-query';
import { SearchX } from 'lucide-react';
import { type Column, DataTable, loadedRows } from '@/components/ui/data-table';
import { DescriptionItem, DescriptionList } from '@/components/ui/description-list';
import { EmptyState } from '@/components/ui/empty-state';
import { formatDateTime } from '@/components/ui/format';
import { QueryState } from '@/components/ui/query-state';
import { ShortId } from '@/components/ui/short-id';
import { SidePanel } from '@/components/ui/side-panel';
import { auditApi } from './audit-api';
import { type AuditRow, type Change, chainName, changesOf, filterOfKey, keyOf } from './audit-row';

const VALUE = { mono: true, className: 'wrap-anywhere whitespace-pre-wrap' };

const CHANGE_COLUMNS: Column<Change>[] = [
  { header: 'Field', mono: true, className: 'text-muted', cell: ({ field }) => field },
  { header: 'Before', ...VALUE, cell: ({ before }) => before },
  { header: 'After', ...VALUE, cell: ({ after }) => after },
];

interface AuditPanelProps {
  rowKey: string;
  tenant?: string;
  onClose: () => void;
}

export function AuditPanel({ rowKey, tenant, onClose }: AuditPanelProps) {
  const query = useQuery(auditApi(tenant).list(filterOfKey(rowKey) ?? { limit: 1 }));
  const row = query.data?.items.find((candidate) => keyOf(candidate) === rowKey);
  return (
    <SidePanel
      title="Audit row"
      description={row && `Row ${row.seq} of ${chainName(row.chain)}`}
      onClose={onClose}
    >
      <QueryState query={query}>
        {() =>
          row ? (
            <RowDetail row={row} />
          ) : (
            <EmptyState
              icon={SearchX}
              title="There is no such row"
              description="If this link once worked, verify the chain: rows are never deleted."
            />
          )
        }
      </QueryState>
    </SidePanel>
  );
}

function RowDetail({ row }: { row: AuditRow }) {
  return (
    <>
      <DescriptionList>
        <DescriptionItem label="Action" mono>
          {row.action}
        </DescriptionItem>
        <DescriptionItem label="Target">{row.target}</DescriptionItem>
        <DescriptionItem label="Actor">{row.actorName}</DescriptionItem>
        <DescriptionItem label="Time">{formatDateTime(row.at)}</DescriptionItem>
        <DescriptionItem label="Source address" mono>
          {row.address}
        </DescriptionItem>
        <DescriptionItem label="Actor ID">
          <ShortId id={row.actorId} label="actor ID" />
        </DescriptionItem>
        <DescriptionItem label="Credential">
          <ShortId id={row.credentialId} label="credential ID" />
        </DescriptionItem>
        <DescriptionItem label="Request">
          <ShortId id={row.requestId} label="request ID" />
        </DescriptionItem>
        <DescriptionItem label="Hash">
          <ShortId id={row.hash} label="hash" />
        </DescriptionItem>
      </DescriptionList>
      <DataTable
        label="Changes"
        query={loadedRows(changesOf(row))}
        columns={CHANGE_COLUMNS}
        rowId={({ field }) => field}
        empty={{ title: 'No values', description: 'This row records only that the action took place.' }}
      />
    </>
  );
}
