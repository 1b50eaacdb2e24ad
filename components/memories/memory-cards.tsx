import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { DescriptionItem, DescriptionList } from '@/components/ui/description-list';
import { TimeAgo } from '@/components/ui/time-ago';
import type { Memory, Summary } from './memory';
import { Passage } from './passage';

interface CardExtras {
  marks?: readonly string[];
  actions?: ReactNode;
}

interface RecordCardProps extends CardExtras {
  label: string;
  record: Memory | Summary;
  children: ReactNode;
}

function RecordCard({ label, record, actions, children }: RecordCardProps) {
  return (
    <article aria-label={label} className="overflow-clip rounded-lg border bg-surface">
      <div className="flex min-h-9 flex-wrap items-center gap-x-3 gap-y-1 border-b bg-canvas px-3 py-1 text-muted text-xs">
        <span className="wrap-anywhere font-medium text-ink">{record.originAgentIdentity}</span>
        <TimeAgo time={record.timestamp} />
        <div className="ml-auto flex min-w-0 items-center gap-2">{actions}</div>
      </div>
      <div className="flex flex-col gap-2 p-3">{children}</div>
    </article>
  );
}

export function MemoryCard({ memory, marks, actions }: CardExtras & { memory: Memory }) {
  const parts = { Prompt: memory.prompt, Thought: memory.thought, Response: memory.response };
  const madeWith = [memory.agent, memory.model, ...(memory.toolsUsed ?? [])].filter(Boolean).join(', ');
  return (
    <RecordCard label="Memory" record={memory} actions={actions}>
      <DescriptionList>
        {Object.entries(parts).map(([label, text]) => (
          <DescriptionItem key={label} label={label}>
            <Passage text={text} marks={marks} />
          </DescriptionItem>
        ))}
        {madeWith && (
          <DescriptionItem label="Made with" mono>
            <Passage text={madeWith} />
          </DescriptionItem>
        )}
      </DescriptionList>
    </RecordCard>
  );
}

const SCORES = ['quality', 'productivity', 'impact', 'complexity'] as const;

export function SummaryCard({ summary, marks, actions }: CardExtras & { summary: Summary }) {
  const scores = SCORES.filter((name) => summary[name] > 0).map((name) => `${name} ${summary[name]}`);
  return (
    <RecordCard label="Summary" record={summary} actions={actions}>
      <div className="font-semibold">
        <Passage text={summary.title} marks={marks} />
      </div>
      <div>
        <Passage text={summary.summary} marks={marks} />
      </div>
      <div className="flex flex-wrap items-center gap-1.5">
        <Badge tone="accent">{summary.category}</Badge>
        {[...new Set(summary.technologies)].map((name) => (
          <Badge key={name}>{name}</Badge>
        ))}
        {scores.length > 0 && <span className="text-muted text-xs">Out of 100: {scores.join(', ')}</span>}
      </div>
    </RecordCard>
  );
}
