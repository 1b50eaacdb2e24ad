'use client';

import { GitBranch, Plus } from 'lucide-react';
import { useTenant } from '@/components/console/tenant';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { PageHeader } from '@/components/ui/page-header';
import { QueryState } from '@/components/ui/query-state';
import { usePanel } from '@/components/ui/use-panel';
import { useRemotes } from './remote';
import { RemotePanel } from './remote-panel';
import { RemoteTable } from './remote-table';

const NO_HOST = {
  title: 'No git host is allowed',
  description: (
    <>
      An operator lists the hosts that the server may contact in its settings, as in{' '}
      <code className="font-mono text-ink text-xs">BULKHEAD_GIT_HOSTS=github.com</code>, and restarts it.
    </>
  ),
};

const noRemoteYet = (allowedHosts: string[]) => ({
  title: 'No remotes yet',
  description: `A remote keeps a repo current without a hook or a CI job. It can be on ${allowedHosts.join(', ')}.`,
});

export function TenantRemotes() {
  const { slug, unless } = useTenant();
  const query = useRemotes(slug);
  const adding = usePanel('add');
  const allowedHosts = query.data?.allowedHosts ?? [];
  const hasHost = allowedHosts.length > 0;
  const canAdd = hasHost && !unless('tenant:manage');
  return (
    <>
      <PageHeader
        title="Git remotes"
        description="Repositories that the server pulls itself: on a schedule, on a webhook or on request."
        actions={
          canAdd && (
            <Button variant="primary" icon={Plus} onClick={adding.open}>
              New remote
            </Button>
          )
        }
      />
      <QueryState query={query}>
        {({ items }) => (
          <>
            {!hasHost && items.length > 0 && (
              <Callout tone="warning" title={NO_HOST.title}>
                {NO_HOST.description}
              </Callout>
            )}
            <RemoteTable
              remotes={items}
              empty={{ icon: GitBranch, ...(hasHost ? noRemoteYet(allowedHosts) : NO_HOST) }}
            />
          </>
        )}
      </QueryState>
      {adding.isOpen && canAdd && <RemotePanel allowedHosts={allowedHosts} onClose={adding.close} />}
    </>
  );
}
