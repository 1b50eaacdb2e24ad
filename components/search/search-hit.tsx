'use client';

import type { Outputs } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { describeLines } from '@/components/repos/paths';
import { browseHref } from '@/components/repos/repo';
import { RepoName } from '@/components/repos/repo-name';
import { CodeView } from '@/components/ui/code-view';
import { Link } from '@/components/ui/link';

type Hit = Outputs['search']['results'][number];

const PREVIEW_LINES = 8;

export function SearchHit({ hit }: { hit: Hit }) {
  const { slug: tenant } = useTenant();
  return (
    <li className="overflow-clip rounded-lg border">
      <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-1 border-b bg-canvas px-3 py-2">
        <Link
          href={browseHref(tenant, hit, { file: hit.sourcePath, line: hit.lineStart })}
          className="wrap-anywhere group min-w-0 rounded-xs"
        >
          <span className="mr-1.5 font-medium font-mono text-accent group-hover:underline">
            {hit.sourcePath}
          </span>{' '}
          <span className="whitespace-nowrap text-muted text-xs">{describeLines(hit)}</span>
        </Link>
        <span className="wrap-anywhere min-w-0 grow text-muted text-xs">
          {hit.name !== hit.sourcePath && hit.name}
        </span>
        <span className="min-w-0 text-right text-muted">
          <RepoName name={hit.repoSlug} tenantId={hit.tenantId} visibility={hit.visibility} />
        </span>
      </div>
      <CodeView
        code={hit.content}
        path={hit.sourcePath}
        startLine={hit.lineStart}
        marks={hit.matches}
        collapseTo={PREVIEW_LINES}
        className="rounded-none border-0"
      />
    </li>
  );
}
