'use client';

import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { type Query, QueryState } from '@/components/ui/query-state';
import { Section } from '@/components/ui/section';
import { type SessionKey, useOpenSession, useOwners } from './memory';
import { MemoryCard, SummaryCard } from './memory-cards';

const SUMMARIES_SHOWN = 3;
const MEMORIES_SHOWN = 20;

/** Each search embeds its query and counts in the tenant's activity. */
const SPARINGLY = { refetchOnWindowFocus: false };

interface HitsProps<Hit> {
  title: string;
  search: Query<{ results: Hit[]; degradedReason: string | null }>;
  card: (hit: Hit, actions: ReactNode) => ReactNode;
}

function Hits<Hit extends SessionKey & { id: string }>({ title, search, card }: HitsProps<Hit>) {
  const { nameOf } = useOwners();
  const { open } = useOpenSession();
  const wayToSession = (hit: Hit) => (
    <>
      <Badge>{nameOf(hit.scope) ?? '…'}</Badge>
      <Button size="sm" onClick={() => open(hit)}>
        Open session
      </Button>
    </>
  );
  return (
    <Section title={title} description="Closest first, by meaning and by words.">
      <QueryState query={search}>
        {({ results, degradedReason }) => (
          <>
            {degradedReason && (
              <Callout tone="warning" title="These results may be incomplete">
                {degradedReason}
              </Callout>
            )}
            {results.length === 0 && <p className="text-muted">No matches.</p>}
            {results.map((hit) => (
              <div key={`${hit.scope} ${hit.id}`}>{card(hit, wayToSession(hit))}</div>
            ))}
          </>
        )}
      </QueryState>
    </Section>
  );
}

export function MemoryResults({ query, marks }: { query: string; marks: readonly string[] }) {
  const { slug: tenant } = useTenant();
  const summaries = useQuery(
    api.summaries.search.queryOptions({ tenant, query, nResults: SUMMARIES_SHOWN }, SPARINGLY),
  );
  const memories = useQuery(
    api.memories.search.queryOptions({ tenant, query, nResults: MEMORIES_SHOWN }, SPARINGLY),
  );
  return (
    <>
      <Hits
        title="Matching summaries"
        search={summaries}
        card={(summary, actions) => <SummaryCard {...{ summary, marks, actions }} />}
      />
      <Hits
        title="Matching memories"
        search={memories}
        card={(memory, actions) => <MemoryCard {...{ memory, marks, actions }} />}
      />
    </>
  );
}
