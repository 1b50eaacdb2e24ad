'use client';

import { structuredPatch } from 'diff';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import { useMemo } from 'react';
import { Card } from '@/components/ui/card';
import { cn } from '@/components/ui/cn';
import { CodeView } from '@/components/ui/code-view';
import { Section } from '@/components/ui/section';
import { SegmentedControl } from '@/components/ui/segmented-control';
import { PACKAGE_FILES } from '@/server/core/parser-package';
import type { Review } from './parser';
import { readable } from './readable';

const PARTS = ['source', 'manifest'] as const;
const VIEWS = [
  { value: 'changes', label: 'Changes' },
  { value: 'source', label: 'Source' },
] as const;
const DIFF_PATIENCE_MS = 1000;
const LINES_SHOWN = 300;
const TINTS: Record<string, string> = {
  '+': 'bg-success-soft',
  '-': 'bg-danger-soft',
  '@': 'bg-subtle text-muted',
};

function Changes({ before, after }: { before: string; after: string }) {
  const lines = useMemo(
    () =>
      structuredPatch('', '', readable(before), readable(after), '', '', {
        timeout: DIFF_PATIENCE_MS,
      })?.hunks.flatMap((hunk) => [
        `@From line ${hunk.newStart}`,
        ...hunk.lines.filter((line) => !line.startsWith('\\')),
      ]),
    [before, after],
  );
  if (!lines?.length)
    return (
      <p className="px-4 py-2.5 text-muted">
        {lines ? 'Unchanged.' : 'Too different to compare. Read the source.'}
      </p>
    );
  return (
    <pre className="font-mono text-xs/5">
      {lines.map((line, at) => {
        const mark = line.charAt(0);
        const Tag = mark === '+' ? 'ins' : mark === '-' ? 'del' : 'span';
        return (
          <Tag key={at} className={cn('flex gap-3 px-4 no-underline', TINTS[mark])}>
            <span className="w-[1ch] shrink-0 select-none">{mark === '@' ? '' : mark}</span>
            <span className="wrap-anywhere min-w-0 whitespace-pre-wrap [tab-size:4]">
              {line.slice(1) || '\n'}
            </span>
          </Tag>
        );
      })}
    </pre>
  );
}

export function PackageCode({ parser }: { parser: Review }) {
  const { previous } = parser;
  const [view, setView] = useQueryState(
    'view',
    parseAsStringLiteral(['changes', 'source']).withDefault('changes'),
  );
  return (
    <Section
      title="Code"
      description={
        previous
          ? `The last approved version before it is ${previous.version}.`
          : 'No earlier version was approved, so all of it is new.'
      }
      actions={previous && <SegmentedControl label="View" options={VIEWS} value={view} onChange={setView} />}
    >
      {PARTS.map((part) => (
        <Card key={part} flush title={PACKAGE_FILES[part]}>
          {previous && view === 'changes' ? (
            <Changes before={previous[part]} after={parser[part]} />
          ) : (
            <CodeView
              code={readable(parser[part])}
              path={PACKAGE_FILES[part]}
              collapseTo={LINES_SHOWN}
              className="rounded-none border-0"
            />
          )}
        </Card>
      ))}
    </Section>
  );
}
