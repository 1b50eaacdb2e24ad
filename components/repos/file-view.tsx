'use client';

import { useQuery } from '@tanstack/react-query';
import { FileX, Trash2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useState } from 'react';
import { api, type Outputs, statusOf } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { formatBytes, formatNumber } from '@/components/ui/format';
import { Pager, type PagerState, usePager } from '@/components/ui/pager';
import { QueryState } from '@/components/ui/query-state';
import { TimeAgo } from '@/components/ui/time-ago';
import { counted } from '@/server/core/counted';
import { ChunkCard } from './chunk-card';
import { DeleteFileDialog } from './delete-dialogs';
import { PathBar } from './path-bar';
import { parentOf } from './paths';
import { addressOf, browseHref, type Repo, useUnlessWritable } from './repo';

type FilePage = Outputs['repos']['file'];

const CHUNKS_PER_PAGE = 50;

/** A link to a line lands in mid-file with no cursor. This cursor counts chunks, so it can lead back too. */
function pagerAt(skipped: number, { toNext: goTo }: PagerState): PagerState {
  return {
    cursor: skipped > 0 ? String(skipped) : undefined,
    toFirst: () => goTo('0'),
    toNext: goTo,
    toPrevious: skipped > 0 ? () => goTo(String(Math.max(skipped - CHUNKS_PER_PAGE, 0))) : undefined,
  };
}

function Chunks({ page, pager, line }: { page: FilePage; pager: PagerState; line: number | null }) {
  const { file, items, skipped, nextCursor } = page;
  if (file.chunkCount === 0) {
    return (
      <Card>
        <EmptyState title="This file has no chunks" description="It holds no text that search could find." />
      </Card>
    );
  }
  const linked =
    line &&
    items.find(
      ({ lineStart, lineEnd }) =>
        lineEnd !== null && lineEnd >= line && (!pager.cursor || (lineStart ?? 0) <= line),
    );
  return (
    <>
      {items.map((chunk) => (
        <ChunkCard key={chunk.id} chunk={chunk} isLinked={chunk === linked} />
      ))}
      <div className="flex flex-wrap items-center justify-between gap-2 text-muted text-xs">
        {items.length < file.chunkCount &&
          `Chunks ${formatNumber(skipped + 1)}–${formatNumber(skipped + items.length)} of ${formatNumber(file.chunkCount)}`}
        <Pager pager={pagerAt(skipped, pager)} nextCursor={nextCursor} />
      </div>
    </>
  );
}

function FileActions({ repo, file }: { repo: Repo; file: FilePage['file'] }) {
  const { slug: tenant } = useTenant();
  const router = useRouter();
  const unavailable = useUnlessWritable()(repo);
  const [isDeleting, setDeleting] = useState(false);
  return (
    <div className="flex flex-wrap items-center gap-3">
      <span className="text-muted text-xs">
        {counted(file.chunkCount, 'chunk')} · {formatBytes(file.byteCount)} ·{' '}
        <TimeAgo time={file.updatedAt} />
      </span>
      <Button size="sm" icon={Trash2} unavailable={unavailable} onClick={() => setDeleting(true)}>
        Delete file
      </Button>
      {isDeleting && (
        <DeleteFileDialog
          repo={repo}
          file={{ ...file, path: file.sourcePath }}
          onClose={() => setDeleting(false)}
          onDone={() => router.replace(browseHref(tenant, repo, { folder: parentOf(file.sourcePath) }))}
        />
      )}
    </div>
  );
}

export function FileView({ repo, path, line }: { repo: Repo; path: string; line: number | null }) {
  const { slug: tenant } = useTenant();
  const pager = usePager();
  const query = useQuery(
    api.repos.file.queryOptions(
      {
        tenant,
        ...addressOf(repo),
        path,
        line: line || undefined,
        cursor: pager.cursor,
        limit: CHUNKS_PER_PAGE,
      },
      // Pointing at another line of the same page must not blank it. A new page starts from its top.
      { placeholderData: (previous) => (pager.cursor ? undefined : previous) },
    ),
  );
  const isGone = statusOf(query.error) === 404;

  return (
    <>
      <PathBar repo={repo} path={path}>
        {query.data && !isGone && <FileActions repo={repo} file={query.data.file} />}
      </PathBar>
      {isGone ? (
        <Card>
          <EmptyState
            icon={FileX}
            title="No such file"
            description="It was deleted, or a push has moved it."
          />
        </Card>
      ) : (
        <QueryState query={query}>{(page) => <Chunks page={page} pager={pager} line={line} />}</QueryState>
      )}
    </>
  );
}
