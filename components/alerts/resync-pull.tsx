'use client';

import { useQuery } from '@tanstack/react-query';
import { api } from '@/components/console/api';
import { tenantPath } from '@/components/console/navigation';
import { PullButton } from '@/components/remotes/pull-button';
import { PullStatus } from '@/components/remotes/pull-status';
import { useRemotes } from '@/components/remotes/remote';
import { Link } from '@/components/ui/link';

/** Shows a failed pull too, which would otherwise leave the board unchanged. */
export function ResyncPull({ tenantId, remoteId }: { tenantId: string; remoteId: string }) {
  const tenant = useQuery(api.tenants.get.queryOptions({ tenant: tenantId })).data;
  const remote = useRemotes(tenantId).data?.items.find(({ id }) => id === remoteId);
  return (
    <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
      <div className="wrap-anywhere min-w-0 grow basis-56 space-y-0.5">
        <p className="text-muted">
          The server can pull it from its{' '}
          <Link href={tenantPath(tenantId, '/remotes')} className="link">
            git remote
          </Link>
          .
        </p>
        {/* A success from before the loss would read as if the repo were whole. */}
        {(remote?.isPulling || remote?.lastPull?.error) && <PullStatus remote={remote} />}
      </div>
      {remote && tenant?.permissions.includes('tenant:manage') && (
        <PullButton tenant={tenant} remote={remote} />
      )}
    </div>
  );
}
