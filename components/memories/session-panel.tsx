'use client';

import { useQuery } from '@tanstack/react-query';
import { Trash2 } from 'lucide-react';
import { useState } from 'react';
import { api, smoothly } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { Button, IconButton } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { formatMemories } from '@/components/ui/format';
import { Pager, usePager } from '@/components/ui/pager';
import { QueryState } from '@/components/ui/query-state';
import { Section } from '@/components/ui/section';
import { SidePanel } from '@/components/ui/side-panel';
import { DeleteRecordDialog, DeleteSessionDialog } from './delete-dialogs';
import {
  MEMORY_OFFSET_KEY,
  type Memory,
  type SessionKey,
  type Summary,
  useOwners,
  useSummaryOf,
} from './memory';
import { MemoryCard, SummaryCard } from './memory-cards';

const PAGE_SIZE = 25;

interface SessionPanelProps {
  session: SessionKey;
  marks: readonly string[];
  onClose: () => void;
}

export function SessionPanel({ session, marks, onClose }: SessionPanelProps) {
  const { slug: tenant, unless } = useTenant();
  const pager = usePager(MEMORY_OFFSET_KEY);
  const offset = Number(pager.cursor) || 0;
  const query = useQuery(
    api.memories.ofSession.queryOptions({ tenant, ...session, offset, limit: PAGE_SIZE }, smoothly),
  );
  const summaries = useSummaryOf(session);
  const owner = useOwners().nameOf(session.scope);
  const [doomed, setDoomed] = useState<Memory | Summary>();
  const [isDeletingAll, setIsDeletingAll] = useState(false);
  const unavailable = unless('memory:write');

  const deleteButton = (label: string, record: Memory | Summary) => (
    <IconButton icon={Trash2} label={label} unavailable={unavailable} onClick={() => setDoomed(record)} />
  );

  return (
    <SidePanel
      wide
      title={session.sessionId}
      description={owner && `Owner: ${owner}`}
      onClose={onClose}
      footer={
        <Button
          variant="danger-outline"
          icon={Trash2}
          unavailable={unavailable}
          onClick={() => setIsDeletingAll(true)}
        >
          Delete session
        </Button>
      }
    >
      <QueryState query={summaries} skeleton={null}>
        {({ summaries: [summary] }) =>
          summary && (
            <Section title="Summary">
              <SummaryCard
                summary={summary}
                marks={marks}
                actions={deleteButton('Delete summary', summary)}
              />
            </Section>
          )
        }
      </QueryState>
      <QueryState query={query}>
        {({ memories, total }) =>
          total === 0 ? (
            <EmptyState title="This session holds no memories" />
          ) : (
            <Section title={formatMemories(total)} description="Oldest first.">
              {memories.map((memory) => (
                <MemoryCard
                  key={memory.id}
                  memory={memory}
                  marks={marks}
                  actions={deleteButton('Delete memory', memory)}
                />
              ))}
              <Pager
                pager={pager}
                nextCursor={offset + PAGE_SIZE < total ? String(offset + PAGE_SIZE) : null}
              />
            </Section>
          )
        }
      </QueryState>
      {doomed && <DeleteRecordDialog record={doomed} onClose={() => setDoomed(undefined)} />}
      {isDeletingAll && (
        <DeleteSessionDialog session={session} onClose={() => setIsDeletingAll(false)} onDone={onClose} />
      )}
    </SidePanel>
  );
}
