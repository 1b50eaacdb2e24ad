'use client';

import { useQuery } from '@tanstack/react-query';
import { LogOut, Monitor } from 'lucide-react';
import { useState } from 'react';
import { api, client, type Outputs } from '@/components/console/api';
import { ActionDialog } from '@/components/ui/action-dialog';
import { Badge } from '@/components/ui/badge';
import { type Column, DataTable } from '@/components/ui/data-table';
import { Section } from '@/components/ui/section';
import { TimeAgo } from '@/components/ui/time-ago';

type Session = Outputs['account']['sessions']['items'][number];

// In order, since a browser also names those it descends from.
const BROWSERS = { 'Edg/': 'Edge', 'Firefox/': 'Firefox', 'Chrome/': 'Chrome', 'Safari/': 'Safari' };
const SYSTEMS = {
  Android: 'Android',
  'like Mac OS': 'iOS',
  Windows: 'Windows',
  'Mac OS': 'macOS',
  Linux: 'Linux',
};

function browserOf({ userAgent }: Session) {
  const [browser, system] = [BROWSERS, SYSTEMS].map(
    (names) => Object.entries(names).find(([mark]) => userAgent.includes(mark))?.[1],
  );
  return browser && system ? `${browser} on ${system}` : userAgent || 'Unknown';
}

const COLUMNS: Column<Session>[] = [
  {
    header: 'Browser',
    cell: (session) => (
      <>
        <span className="wrap-anywhere mr-1 font-medium" title={session.userAgent}>
          {browserOf(session)}
        </span>{' '}
        {session.current && <Badge tone="accent">This session</Badge>}
      </>
    ),
  },
  { header: 'Address', mono: true, cell: ({ address }) => address },
  { header: 'Signed in', cell: ({ createdAt }) => <TimeAgo time={createdAt} /> },
  { header: 'Expires', hideBelow: 'sm', cell: ({ expiresAt }) => <TimeAgo time={expiresAt} /> },
];

export function Sessions() {
  const [ending, setEnding] = useState<Session>();
  return (
    <Section title="Sessions" description="Where you are signed in.">
      <DataTable
        label="Sessions"
        query={useQuery(api.account.sessions.queryOptions())}
        columns={COLUMNS}
        rowId={({ id }) => id}
        rowMenu={(session) => ({
          name: `${browserOf(session)} at ${session.address}`,
          actions: [{ label: 'End session', icon: LogOut, danger: true, onSelect: () => setEnding(session) }],
        })}
        empty={{ icon: Monitor, title: 'No sessions', description: 'A proxy signs you in on every request.' }}
      />
      {ending && (
        <ActionDialog
          title={`End the session of ${browserOf(ending)}?`}
          confirmLabel="End session"
          action={() => client.account.endSession.mutate({ id: ending.id })}
          done="Session ended"
          onClose={() => setEnding(undefined)}
        >
          {ending.current
            ? 'This is the browser you are using. You will be signed out.'
            : 'That browser is signed out on its next request.'}
        </ActionDialog>
      )}
    </Section>
  );
}
