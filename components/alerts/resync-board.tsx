'use client';

import { useQuery } from '@tanstack/react-query';
import { CircleCheck } from 'lucide-react';
import { pushCommand } from '@/components/connect/commands';
import { api, type Outputs } from '@/components/console/api';
import { restorePath } from '@/components/console/navigation';
import { useUnlessOperator } from '@/components/console/session';
import { ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { formatNumber } from '@/components/ui/format';
import { QueryState } from '@/components/ui/query-state';
import { Snippet } from '@/components/ui/snippet';
import { TimeAgo } from '@/components/ui/time-ago';
import { counted } from '@/server/core/counted';
import { LIVE } from './alert';
import { ResyncPull } from './resync-pull';

type WaitingRepo = Outputs['alerts']['resyncBoard']['items'][number];

function RepoRow({ tenantId, repoSlug, remoteId, chunkCount, expectedChunks, pushedAt }: WaitingRepo) {
  return (
    <li className="grid items-center gap-x-6 gap-y-2 px-4 py-3 lg:grid-cols-[2fr_3fr]">
      <div className="wrap-anywhere">
        <p className={repoSlug ? 'font-medium font-mono' : 'font-medium'}>{repoSlug ?? 'A private repo'}</p>
        <p className="text-muted text-xs">
          {expectedChunks === null
            ? 'May be out of date'
            : `${formatNumber(expectedChunks - chunkCount)} of ${counted(expectedChunks, 'chunk')} missing`}
          {' · Last pushed '}
          <TimeAgo time={pushedAt} />
        </p>
      </div>
      {remoteId ? (
        <ResyncPull tenantId={tenantId} remoteId={remoteId} />
      ) : repoSlug ? (
        <Snippet command code={pushCommand(tenantId, repoSlug)} />
      ) : (
        <p className="text-muted">Its owner sees which one on the Repos page.</p>
      )}
    </li>
  );
}

function TenantRepos({ tenant, repos }: { tenant: string; repos: WaitingRepo[] }) {
  return (
    <Card
      flush
      title={tenant}
      description={`${counted(repos.length, 'repo')} to re-sync`}
      actions={
        <ButtonLink size="sm" href={restorePath(tenant, 'kb')} unavailable={useUnlessOperator()}>
          Restore instead
        </ButtonLink>
      }
    >
      <ul aria-label={`Repos of ${tenant}`} className="divide-y">
        {repos.map((repo, position) => (
          <RepoRow key={repo.repoSlug ?? position} {...repo} />
        ))}
      </ul>
    </Card>
  );
}

export function ResyncBoard() {
  const query = useQuery(api.alerts.resyncBoard.queryOptions(undefined, LIVE));
  return (
    <QueryState query={query}>
      {({ items }) =>
        items.length === 0 ? (
          <Card>
            <EmptyState
              icon={CircleCheck}
              tone="success"
              title="Every repo is in sync"
              description="A repo that loses content waits here until it is pushed again."
            />
          </Card>
        ) : (
          <>
            <p className="text-muted">
              Pull a repo that has a git remote. For any other, run its command at the top of the repository,
              with a token of that tenant. A repo leaves the board when its files arrive.
            </p>
            {[...Map.groupBy(items, ({ tenantId }) => tenantId)].map(([tenant, repos]) => (
              <TenantRepos key={tenant} tenant={tenant} repos={repos} />
            ))}
          </>
        )
      }
    </QueryState>
  );
}
