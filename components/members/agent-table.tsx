'use client';

import { useQuery } from '@tanstack/react-query';
import { Bot, BotOff } from 'lucide-react';
import { useState } from 'react';
import { api, client, type Outputs, smoothly } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { type Column, DataTable } from '@/components/ui/data-table';
import { usePager } from '@/components/ui/pager';
import { Section } from '@/components/ui/section';
import { TimeAgo } from '@/components/ui/time-ago';
import { LeaverDialog } from './leaver-dialog';

type Agent = Outputs['agents']['list']['items'][number];

const COLUMNS: Column<Agent>[] = [
  { header: 'Name', className: 'font-medium', cell: ({ name }) => name },
  { header: 'Sponsor', cell: ({ sponsor }) => sponsor?.name ?? <span className="text-muted">None</span> },
  { header: 'Created', hideBelow: 'sm', cell: ({ createdAt }) => <TimeAgo time={createdAt} /> },
];

export function AgentTable() {
  const { slug: tenant, unless } = useTenant();
  const pager = usePager();
  const query = useQuery(api.agents.list.queryOptions({ tenant, cursor: pager.cursor }, smoothly));
  const [removing, setRemoving] = useState<Agent>();
  const removal = { label: 'Remove', icon: BotOff, danger: true, unavailable: unless('tenant:manage') };

  return (
    <Section
      title="Agents"
      description="The member who issues an agent's first token sponsors it, and can browse its private content."
    >
      <DataTable
        label="Agents"
        query={query}
        pager={pager}
        columns={COLUMNS}
        rowId={({ id }) => id}
        rowMenu={(agent) => ({
          name: agent.name,
          actions: [{ ...removal, onSelect: () => setRemoving(agent) }],
        })}
        empty={{ icon: Bot, title: 'No agents yet', description: 'An agent is made with its first token.' }}
      />
      {removing && (
        <LeaverDialog
          leaver={removing}
          noun="agent"
          remove={(input) => client.agents.remove.mutate(input)}
          onClose={() => setRemoving(undefined)}
        >
          <p>All of its tokens are revoked. What it shared with the team stays.</p>
        </LeaverDialog>
      )}
    </Section>
  );
}
