'use client';

import { useQuery } from '@tanstack/react-query';
import { History } from 'lucide-react';
import { useFirstPush } from '@/components/connect/use-first-push';
import { api, pollInterval, smoothly } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { RepoName } from '@/components/repos/repo-name';
import { type Column, DataTable } from '@/components/ui/data-table';
import { formatNumber } from '@/components/ui/format';
import type { PagerState } from '@/components/ui/pager';
import { TimeAgo } from '@/components/ui/time-ago';
import { isUnderWay, type Push, repoNameOf } from './push';
import { PushStatus } from './push-status';

const COLUMNS: Column<Push>[] = [
  { header: 'Repo', cell: (push) => <RepoName name={repoNameOf(push)} visibility={push.visibility} /> },
  { header: 'Status', cell: (push) => <PushStatus push={push} /> },
  { header: 'By', hideBelow: 'md', cell: ({ actorName }) => actorName },
  {
    header: 'Files changed',
    numeric: true,
    hideBelow: 'sm',
    cell: ({ changedFiles, totalFiles }) => (
      <>
        {formatNumber(changedFiles)} <span className="text-muted">of {formatNumber(totalFiles)}</span>
      </>
    ),
  },
  { header: 'Skips and warnings', numeric: true, hideBelow: 'lg', cell: ({ warningCount }) => warningCount },
  { header: 'Chunks stored', numeric: true, hideBelow: 'xl', cell: ({ ingested }) => ingested },
  { header: 'Chunks deleted', numeric: true, hideBelow: 'xl', cell: ({ deleted }) => deleted },
  { header: 'Started', cell: ({ startedAt }) => <TimeAgo time={startedAt} /> },
];

interface PushTableProps {
  onOpen: (push: Push) => void;
  pager?: PagerState;
  limit?: number;
}

export function PushTable({ onOpen, pager, limit }: PushTableProps) {
  const { slug: tenant } = useTenant();
  const query = useQuery(
    api.pushes.list.queryOptions(
      { tenant, cursor: pager?.cursor, limit },
      { ...smoothly, refetchInterval: ({ state }) => pollInterval(state.data?.items.some(isUnderWay)) },
    ),
  );
  return (
    <DataTable
      label="Pushes"
      query={query}
      pager={pager}
      columns={COLUMNS}
      rowId={({ id }) => id}
      onRowClick={onOpen}
      empty={{
        icon: History,
        title: 'No pushes yet',
        description: 'Every push and upload shows here, with what it stored, skipped and refused.',
        ...useFirstPush(),
      }}
    />
  );
}
