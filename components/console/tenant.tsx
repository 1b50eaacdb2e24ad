'use client';

import { useQuery } from '@tanstack/react-query';
import { createContext, type ReactNode, use } from 'react';
import { PageHeader } from '@/components/ui/page-header';
import { LoadFailure, QueryState } from '@/components/ui/query-state';
import type { TenantPermission } from '@/server/core/access';
import { api, type Outputs, statusOf } from './api';
import { NoAccess, NotFound } from './dead-end';
import { useMe } from './session';

const CurrentTenant = createContext<Outputs['tenants']['get'] | null>(null);

export function useTenant() {
  const tenant = use(CurrentTenant);
  const { memberships, deploymentRole } = useMe();
  if (!tenant) throw new Error('useTenant needs an InTenant above it.');
  const role = memberships.find(({ tenantId }) => tenantId === tenant.slug)?.role;

  /** Why the user lacks a permission, for a control's `unavailable`. Undefined if they have it. */
  function unless(permission: TenantPermission) {
    if (tenant?.permissions.includes(permission)) return undefined;
    if (permission.startsWith('tenant:'))
      return role ? 'Only an admin of this tenant can do this.' : 'An auditor cannot change anything.';
    if (tenant?.status !== 'active') return 'This tenant is suspended.';
    return role
      ? 'This needs the writer role.'
      : `An ${deploymentRole} sees no content without being a member of the tenant.`;
  }
  return { ...tenant, role, unless };
}

export function InTenant({ slug, children }: { slug: string; children: ReactNode }) {
  const query = useQuery(api.tenants.get.queryOptions({ tenant: slug }));
  const status = statusOf(query.error);
  if (status === 400 || status === 404) return <NotFound />;
  if (status === 403) return <NoAccess>{query.error?.message}</NoAccess>;
  if (query.data) return <CurrentTenant value={query.data}>{children}</CurrentTenant>;
  if (!query.error) return <QueryState query={query}>{() => null}</QueryState>;
  return (
    <>
      <PageHeader title="Tenant" />
      <LoadFailure query={query} />
    </>
  );
}

/** Guards a page of the current tenant. The server checks again on every call. */
export function Needs({ permission, children }: { permission: TenantPermission; children: ReactNode }) {
  const reason = useTenant().unless(permission);
  return reason ? <NoAccess>{reason}</NoAccess> : children;
}
