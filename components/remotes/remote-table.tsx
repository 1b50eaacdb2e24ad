'use client';

import { FileX, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { useTenant } from '@/components/console/tenant';
import { Button } from '@/components/ui/button';
import { type Column, DataTable, loadedRows } from '@/components/ui/data-table';
import type { EmptyStateProps } from '@/components/ui/empty-state';
import { PullButton, unlessPullable } from './pull-button';
import { PullStatus } from './pull-status';
import { describeSchedule, heldDeletionsOf, type Remote } from './remote';
import { ConfirmDeletionsDialog, RemoveRemoteDialog } from './remote-dialogs';

const SOURCE_COLUMNS: Column<Remote>[] = [
  {
    header: 'Repo',
    mono: true,
    cell: ({ repoSlug, url }) => (
      <>
        <p className="font-medium">{repoSlug}</p>
        <p className="text-muted">{url}</p>
      </>
    ),
  },
  { header: 'Branch', mono: true, hideBelow: 'sm', cell: ({ branch }) => branch },
  { header: 'Schedule', hideBelow: 'lg', cell: ({ everyMinutes }) => describeSchedule(everyMinutes) },
];

export function RemoteTable({ remotes, empty }: { remotes: Remote[]; empty: EmptyStateProps }) {
  const tenant = useTenant();
  const canManage = !tenant.unless('tenant:manage');
  const [confirming, setConfirming] = useState<Remote>();
  const [removing, setRemoving] = useState<Remote>();
  const unavailable = unlessPullable(tenant);

  const lastPull = (remote: Remote) => (
    <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-1.5">
      <div className="min-w-0 grow basis-40">
        <PullStatus remote={remote} />
      </div>
      {canManage && (
        <div className="flex flex-wrap gap-1.5">
          {heldDeletionsOf(remote) && !remote.isPulling && (
            <Button
              size="sm"
              variant="danger-outline"
              unavailable={unavailable}
              onClick={() => setConfirming(remote)}
            >
              Allow deletions…
            </Button>
          )}
          <PullButton tenant={tenant} remote={remote} />
        </div>
      )}
    </div>
  );
  const rowMenu = (remote: Remote) => ({
    name: remote.repoSlug,
    actions: [
      // Always offered: a branch with no text file left needs it too.
      { label: 'Pull and allow deletions', icon: FileX, unavailable, onSelect: () => setConfirming(remote) },
      { label: 'Remove', icon: Trash2, danger: true, onSelect: () => setRemoving(remote) },
    ],
  });

  return (
    <>
      <DataTable
        label="Git remotes"
        query={loadedRows(remotes)}
        columns={[...SOURCE_COLUMNS, { header: 'Last pull', cell: lastPull }]}
        rowId={({ id }) => id}
        rowMenu={canManage ? rowMenu : undefined}
        empty={empty}
      />
      {confirming && <ConfirmDeletionsDialog remote={confirming} onClose={() => setConfirming(undefined)} />}
      {removing && <RemoveRemoteDialog remote={removing} onClose={() => setRemoving(undefined)} />}
    </>
  );
}
