'use client';

import { useQuery } from '@tanstack/react-query';
import { Plus, Send, Trash2, Webhook as WebhookIcon } from 'lucide-react';
import { useState } from 'react';
import { api, client, type Outputs } from '@/components/console/api';
import { useUnlessOperator } from '@/components/console/session';
import { ActionButton } from '@/components/ui/action-button';
import { ActionDialog } from '@/components/ui/action-dialog';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { type Column, DataTable } from '@/components/ui/data-table';
import { FilterBar } from '@/components/ui/filter-bar';
import { TimeAgo } from '@/components/ui/time-ago';
import { usePanel } from '@/components/ui/use-panel';
import { counted } from '@/server/core/counted';
import { LIVE } from './alert';
import { SeverityBadge } from './severity-badge';
import { WebhookPanel } from './webhook-panel';

type Webhook = Outputs['webhooks']['list']['items'][number];

function LastDelivery({ createdAt, attempts, error, nextAt }: NonNullable<Webhook['lastDelivery']>) {
  const [tone, word] = error
    ? nextAt
      ? (['warning', 'Retrying'] as const)
      : (['danger', 'Failed'] as const)
    : (['success', 'Delivered'] as const);
  return (
    <>
      <span className="flex flex-wrap items-center gap-x-2">
        <Badge dot tone={tone}>
          {word}
        </Badge>
        <TimeAgo time={createdAt} />
      </span>
      {error && (
        <p className="text-muted text-xs">
          {error} {counted(attempts, 'attempt')}.
        </p>
      )}
    </>
  );
}

function TestButton({ id }: Webhook) {
  async function sendTest() {
    const { error } = await client.webhooks.test.mutate({ id });
    if (error) throw new Error(`The test failed. ${error}`);
  }
  return (
    <ActionButton
      size="sm"
      icon={Send}
      unavailable={useUnlessOperator()}
      action={sendTest}
      done="The test arrived"
    >
      Test
    </ActionButton>
  );
}

const COLUMNS: Column<Webhook>[] = [
  { header: 'Name', className: 'font-medium', cell: ({ name }) => name },
  { header: 'Host', mono: true, hideBelow: 'md', cell: ({ host }) => host },
  { header: 'Format', hideBelow: 'lg', cell: ({ format }) => <Badge>{format}</Badge> },
  {
    header: 'Sends from',
    hideBelow: 'sm',
    cell: ({ minSeverity }) => <SeverityBadge severity={minSeverity} />,
  },
  { header: 'Last delivery', cell: ({ lastDelivery }) => lastDelivery && <LastDelivery {...lastDelivery} /> },
  { header: 'Test', cell: (webhook) => <TestButton {...webhook} /> },
];

export function Webhooks() {
  const unavailable = useUnlessOperator();
  const query = useQuery(api.webhooks.list.queryOptions(undefined, LIVE));
  const adding = usePanel('add');
  const [removing, setRemoving] = useState<Webhook>();
  return (
    <>
      <FilterBar
        actions={
          <Button variant="primary" icon={Plus} unavailable={unavailable} onClick={adding.open}>
            New webhook
          </Button>
        }
      >
        <p className="text-muted">
          Deliveries are signed and retried. They hold counts and causes, never content.
        </p>
      </FilterBar>
      <DataTable
        label="Webhooks"
        query={query}
        columns={COLUMNS}
        rowId={({ id }) => id}
        rowMenu={(webhook) => ({
          name: webhook.name,
          actions: [
            {
              label: 'Remove',
              icon: Trash2,
              danger: true,
              unavailable,
              onSelect: () => setRemoving(webhook),
            },
          ],
        })}
        empty={{
          icon: WebhookIcon,
          title: 'No webhooks yet',
          description: 'Without one, an alert is seen only by someone who opens this console.',
        }}
      />
      {adding.isOpen && !unavailable && <WebhookPanel onClose={adding.close} />}
      {removing && (
        <ActionDialog
          title={`Remove ${removing.name}?`}
          confirmLabel="Remove webhook"
          action={() => client.webhooks.remove.mutate({ id: removing.id })}
          done="Webhook removed"
          onClose={() => setRemoving(undefined)}
        >
          No more alerts are sent to <strong>{removing.host}</strong>.
        </ActionDialog>
      )}
    </>
  );
}
