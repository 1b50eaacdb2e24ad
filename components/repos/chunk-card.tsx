'use client';

import { useEffect, useRef } from 'react';
import type { Outputs } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { Badge } from '@/components/ui/badge';
import { cn } from '@/components/ui/cn';
import { CodeView } from '@/components/ui/code-view';
import { Link } from '@/components/ui/link';
import { ShortId } from '@/components/ui/short-id';
import { describeLines } from './paths';
import { browseHref } from './repo';

type Chunk = Outputs['repos']['file']['items'][number];

function Stamp({ chunk }: { chunk: Chunk }) {
  const fields = {
    Tenant: chunk.tenantId,
    Repo: chunk.repoSlug,
    Visibility: chunk.visibility,
    Origin: chunk.originAgentIdentity,
  };
  return (
    <dl className="flex flex-wrap gap-x-4 border-t bg-canvas px-3 py-1.5 text-xs">
      {Object.entries(fields).map(([label, value]) => (
        <div key={label} className="flex min-w-0 gap-1.5">
          <dt className="text-muted">{label}</dt>
          <dd className="wrap-anywhere font-mono">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function ChunkCard({ chunk, isLinked }: { chunk: Chunk; isLinked: boolean }) {
  const { slug: tenant } = useTenant();
  const ref = useRef<HTMLElement>(null);
  const lines = describeLines(chunk);

  useEffect(() => {
    if (isLinked) ref.current?.scrollIntoView({ block: 'nearest' });
  }, [isLinked]);

  return (
    <article
      ref={ref}
      aria-label={lines ?? chunk.name}
      aria-current={isLinked ? 'location' : undefined}
      className={cn(
        'scroll-my-16 overflow-clip rounded-lg border',
        isLinked && 'border-accent ring-1 ring-accent',
      )}
    >
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1 border-b bg-canvas px-3 py-1.5 text-xs">
        {lines && (
          <Link
            href={browseHref(tenant, chunk, { file: chunk.sourcePath, line: chunk.lineStart })}
            replace
            scroll={false}
            className="rounded-xs py-1 font-medium hover:underline"
          >
            {lines}
          </Link>
        )}
        <span className="wrap-anywhere min-w-0 grow text-muted">
          {chunk.name !== chunk.sourcePath && chunk.name}
        </span>
        <Badge>{chunk.kind}</Badge>
        <ShortId id={chunk.id} label="chunk ID" />
      </div>
      <CodeView
        code={chunk.content}
        path={chunk.sourcePath}
        startLine={chunk.lineStart}
        className="rounded-none border-0"
      />
      <Stamp chunk={chunk} />
    </article>
  );
}
