'use client';

import { useTenant } from '@/components/console/tenant';
import { useRepos } from '@/components/repos/repo';
import { TENANT_LABELS } from '@/components/tenants/tenant';
import { TenantActions } from '@/components/tenants/tenant-actions';
import { Badge } from '@/components/ui/badge';
import { Callout } from '@/components/ui/callout';
import { PageHeader } from '@/components/ui/page-header';
import { QueryState } from '@/components/ui/query-state';
import { SHARED_TENANT } from '@/server/core/access';
import { FirstSteps } from './first-steps';
import { JoinNotice } from './join-notice';
import { HomeSearch, RecentPushes, RecentRepos } from './member-content';
import { Oversight } from './oversight';

/** For readers and writers, who see no usage. */
function Workspace() {
  const { slug, unless } = useTenant();
  return (
    <QueryState query={useRepos()}>
      {({ items }) =>
        items.some(({ tenantId }) => tenantId === slug) || unless('kb:write') ? (
          <>
            <RecentRepos />
            <RecentPushes />
          </>
        ) : (
          <FirstSteps />
        )
      }
    </QueryState>
  );
}

export function TenantHome() {
  const { slug, name, status, label, eraseAt, role, unless } = useTenant();
  const isSuspended = status === 'suspended';
  return (
    <>
      <PageHeader
        title={name}
        description={<span className="font-mono text-xs">{slug}</span>}
        actions={<TenantActions slug={slug} />}
        badges={
          <>
            {isSuspended && (
              <Badge tone="danger" dot>
                Suspended
              </Badge>
            )}
            {label && <Badge tone="accent">{TENANT_LABELS[label]}</Badge>}
          </>
        }
      />
      {isSuspended && !eraseAt && (
        <Callout tone="warning" title="This tenant is suspended">
          Its members and tokens are refused. Its content is kept, and an operator can resume it.
        </Callout>
      )}
      {slug === SHARED_TENANT ? (
        <Callout title="Every tenant reads this one">
          It has no members, and only tokens that an operator issues write to it. Its content is browsed from
          inside any other tenant.
        </Callout>
      ) : (
        !role && <JoinNotice />
      )}
      {!unless('kb:read') && (
        <div>
          <HomeSearch />
        </div>
      )}
      {unless('tenant:inspect') ? <Workspace /> : <Oversight />}
    </>
  );
}
