'use client';

import { skipToken, useQuery } from '@tanstack/react-query';
import { Building2, LogOut, UserRound } from 'lucide-react';
import { useParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { tallyAlerts } from '@/components/alerts/alert';
import { leave } from '@/components/auth/enter';
import { AppShell } from '@/components/ui/app-shell';
import { MenuItem } from '@/components/ui/menu';
import { TenantSwitcher, UserMenu } from '@/components/ui/sidebar-menus';
import { api } from './api';
import { deploymentPages, tenantPages, tenantPath } from './navigation';
import { useMe } from './session';

export function Shell({ children }: { children: ReactNode }) {
  const me = useMe();
  const isOverseer = me.deploymentRole !== null;
  const pageTenant = useParams<{ tenant?: string }>().tenant;
  // Away from a tenant's pages, a member still has the way back.
  const slug = pageTenant ?? (isOverseer ? undefined : me.memberships[0]?.tenantId);
  const tenant = useQuery(api.tenants.get.queryOptions(slug ? { tenant: slug } : skipToken)).data;
  const overview = useQuery(
    api.deployment.overview.queryOptions(isOverseer ? undefined : skipToken, { refetchInterval: 30_000 }),
  ).data;
  const role = me.memberships.find(({ tenantId }) => tenantId === tenant?.slug)?.role;

  const ownTenants = me.memberships.map(({ tenantId, name }) => ({
    label: name,
    hint: tenantId,
    href: tenantPath(tenantId),
    icon: Building2,
  }));
  const accountItems = [
    { label: 'Account', icon: UserRound, href: '/account' },
    { label: 'Sign out', icon: LogOut, onSelect: leave },
  ];
  const switcher = (
    <TenantSwitcher
      name={tenant?.name ?? 'Choose a tenant'}
      detail={tenant && (role ?? `as ${me.deploymentRole}`)}
    >
      {ownTenants.map(({ hint, ...item }) => (
        <MenuItem key={hint} {...item} current={hint === tenant?.slug} />
      ))}
      {isOverseer && <MenuItem label="All tenants" href="/tenants" />}
    </TenantSwitcher>
  );

  return (
    <AppShell
      nav={[
        { label: tenant?.slug, items: tenant ? tenantPages(tenant.slug, tenant.permissions) : [] },
        {
          label: 'Deployment',
          items: isOverseer
            ? deploymentPages({
                openSpoofs: overview?.openSpoofs.count,
                parsersAwaitingReview: overview?.parsersAwaitingReview,
                openAlerts: overview && tallyAlerts(overview.openAlerts),
              })
            : [],
        },
      ]}
      commands={[
        { label: 'Your tenants', items: ownTenants },
        { label: 'You', items: accountItems },
      ]}
      tenantName={pageTenant && tenant?.name}
      tenantSwitcher={(tenant || ownTenants.length > 0) && switcher}
      userMenu={
        <UserMenu name={me.name} detail={me.email ?? me.deploymentRole ?? undefined}>
          {accountItems.map((item) => (
            <MenuItem key={item.label} {...item} />
          ))}
        </UserMenu>
      }
    >
      {children}
    </AppShell>
  );
}
