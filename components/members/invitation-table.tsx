'use client';

import { Ban, Mail } from 'lucide-react';
import { useState } from 'react';
import type { Outputs } from '@/components/console/api';
import { ActionDialog } from '@/components/ui/action-dialog';
import { Badge } from '@/components/ui/badge';
import { type Column, DataTable } from '@/components/ui/data-table';
import type { Query } from '@/components/ui/query-state';
import { TimeAgo } from '@/components/ui/time-ago';

type Invitation = Outputs['members']['invitations']['items'][number];

const inviteeOf = ({ label }: Invitation) => label ?? 'Anyone with the link';

const COLUMNS: Column<Invitation>[] = [
  { header: 'For', className: 'font-medium', cell: inviteeOf },
  { header: 'Role', cell: ({ role, deploymentRole }) => <Badge>{role ?? deploymentRole ?? 'none'}</Badge> },
  { header: 'Created', hideBelow: 'sm', cell: ({ createdAt }) => <TimeAgo time={createdAt} /> },
  { header: 'Expires', cell: ({ expiresAt }) => <TimeAgo time={expiresAt} /> },
];

interface InvitationTableProps {
  query: Query<{ items: Invitation[] }>;
  withdraw: (input: { id: string }) => Promise<unknown>;
  /** Why the user cannot withdraw invitations. */
  unavailable?: string;
}

export function InvitationTable({ query, withdraw, unavailable }: InvitationTableProps) {
  const [withdrawing, setWithdrawing] = useState<Invitation>();
  return (
    <>
      <DataTable
        label="Open invitations"
        query={query}
        columns={COLUMNS}
        rowId={({ id }) => id}
        rowMenu={(invitation) => ({
          name: `the invitation for ${inviteeOf(invitation)}`,
          actions: [
            {
              label: 'Withdraw',
              icon: Ban,
              danger: true,
              unavailable,
              onSelect: () => setWithdrawing(invitation),
            },
          ],
        })}
        empty={{
          icon: Mail,
          title: 'No open invitations',
          description: 'An invitation shows here until it is used, withdrawn or expired.',
        }}
      />
      {withdrawing && (
        <ActionDialog
          title={`Withdraw the invitation for ${inviteeOf(withdrawing)}?`}
          confirmLabel="Withdraw invitation"
          action={() => withdraw({ id: withdrawing.id })}
          done="Invitation withdrawn"
          onClose={() => setWithdrawing(undefined)}
        >
          Its link stops working at once.
        </ActionDialog>
      )}
    </>
  );
}
