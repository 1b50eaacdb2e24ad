'use client';

import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { api, type Outputs } from '@/components/console/api';
import { describeLines } from '@/components/repos/paths';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Card } from '@/components/ui/card';
import { CodeView } from '@/components/ui/code-view';
import { formatBytes, formatNumber } from '@/components/ui/format';
import { QueryState } from '@/components/ui/query-state';
import { Section } from '@/components/ui/section';
import { counted } from '@/server/core/counted';
import { LIMITS } from '@/server/core/limits';
import type { Review } from './parser';

type Result = Outputs['parsers']['dryRun']['items'][number];

const CHUNKS_AT_FIRST = 4;
const CHUNKS_MORE = 50;

function SampleResult({ result, sample }: { result: Result; sample: string }) {
  const { sourcePath, matchesPatterns, durationMs, memoryBytes, error, chunks } = result;
  const [shown, setShown] = useState(CHUNKS_AT_FIRST);
  return (
    <Card
      title={sourcePath}
      description={`${counted(chunks.length, 'chunk')} · ${formatNumber(durationMs)} ms · ${formatBytes(memoryBytes)}`}
      actions={
        <Badge dot tone={error === null ? 'success' : 'danger'}>
          {error === null ? 'Parsed' : 'Failed'}
        </Badge>
      }
    >
      <div className="flex flex-col gap-3">
        {error !== null && (
          <Callout tone="danger" title="The parser failed">
            {error}
          </Callout>
        )}
        {!matchesPatterns && <Callout>None of its patterns matches this path.</Callout>}
        {chunks.slice(0, shown).map((chunk, at) => (
          <div key={at} className="flex flex-col gap-1">
            <div className="flex flex-wrap items-center gap-x-2 text-xs">
              <span className="wrap-anywhere min-w-0 font-medium">{chunk.name}</span>
              <Badge>{chunk.kind}</Badge>
              <span className="text-muted">{describeLines(chunk)}</span>
            </div>
            <CodeView code={chunk.content} path="" startLine={chunk.lineStart} collapseTo={4} />
          </div>
        ))}
        {chunks.length > shown && (
          <Button size="sm" onClick={() => setShown(shown + CHUNKS_MORE)}>
            Show more chunks
          </Button>
        )}
        <details>
          <summary className="cursor-pointer rounded-xs text-muted text-xs/6">
            The sample as submitted
          </summary>
          <CodeView code={sample} path={sourcePath} collapseTo={20} />
        </details>
      </div>
    </Card>
  );
}

export function DryRun({ parser: { id, samples } }: { parser: Review }) {
  // A static query is not run again after each change: the package never changes, and a run can take seconds.
  const query = useQuery(api.parsers.dryRun.queryOptions({ id }, { staleTime: 'static' }));
  return (
    <Section
      title="Dry run"
      description={`In the sandbox, where a file gets ${LIMITS.parserFileMs / 1000} s and ${formatBytes(LIMITS.parserMemoryBytes)}.`}
    >
      {samples.length === 0 && (
        <Callout tone="warning">No samples came with it, so there is nothing to run.</Callout>
      )}
      <QueryState query={query}>
        {({ items }) =>
          items.map((result, at) => (
            <SampleResult key={at} result={result} sample={samples[at]?.content ?? ''} />
          ))
        }
      </QueryState>
    </Section>
  );
}
