'use client';

import { useQuery } from '@tanstack/react-query';
import { Brain, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { api, type Outputs, smoothly } from '@/components/console/api';
import { tenantPath } from '@/components/console/navigation';
import { useTenant } from '@/components/console/tenant';
import { Badge } from '@/components/ui/badge';
import { ButtonLink } from '@/components/ui/button';
import { type Column, DataTable } from '@/components/ui/data-table';
import { usePager } from '@/components/ui/pager';
import { TimeAgo } from '@/components/ui/time-ago';
import { DeleteSessionDialog } from './delete-dialogs';
import { useOpenSession, useOwners } from './memory';

type Session = Outputs['memories']['sessions']['items'][number];

function SessionName({ title, sessionId }: Session) {
  if (!title) return <span className="wrap-anywhere font-mono text-xs">{sessionId}</span>;
  return (
    <>
      <span className="wrap-anywhere line-clamp-2">{title}</span>
      <span className="wrap-anywhere block font-mono font-normal text-muted text-xs">{sessionId}</span>
    </>
  );
}

interface SessionTableProps {
  scope: string | undefined;
  filters: { active: boolean; clear: () => void };
}

export function SessionTable({ scope, filters }: SessionTableProps) {
  const { slug: tenant, unless } = useTenant();
  const pager = usePager();
  const { nameOf } = useOwners();
  const { open } = useOpenSession();
  const [doomed, setDoomed] = useState<Session>();
  const query = useQuery(
    api.memories.sessions.queryOptions({ tenant, scope, cursor: pager.cursor }, smoothly),
  );

  const columns: Column<Session>[] = [
    { header: 'Session', cell: (session) => <SessionName {...session} /> },
    { header: 'Owner', cell: ({ scope }) => <Badge>{nameOf(scope) ?? '…'}</Badge> },
    { header: 'Memories', numeric: true, hideBelow: 'sm', cell: ({ memoryCount }) => memoryCount },
    { header: 'Last written', hideBelow: 'md', cell: ({ lastAt }) => <TimeAgo time={lastAt} /> },
  ];

  return (
    <>
      <DataTable
        label="Sessions"
        query={query}
        columns={columns}
        rowId={({ scope, sessionId }) => `${scope} ${sessionId}`}
        onRowClick={open}
        rowMenu={(session) => ({
          id: session.sessionId,
          name: session.sessionId,
          actions: [
            {
              label: 'Delete',
              icon: Trash2,
              danger: true,
              unavailable: unless('memory:write'),
              onSelect: () => setDoomed(session),
            },
          ],
        })}
        filters={filters}
        pager={pager}
        empty={{
          icon: Brain,
          title: 'No memories yet',
          description:
            'An agent saves each turn of its work with the add_memory tool. Its sessions then show here.',
          action: (
            <ButtonLink href={tenantPath(tenant, '/connect?guide=memory')}>Connect an agent</ButtonLink>
          ),
        }}
      />
      {doomed && <DeleteSessionDialog session={doomed} onClose={() => setDoomed(undefined)} />}
    </>
  );
}
