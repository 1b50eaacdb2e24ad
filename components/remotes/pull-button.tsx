'use client';

import { RefreshCw } from 'lucide-react';
import { client, type Outputs } from '@/components/console/api';
import { ActionButton } from '@/components/ui/action-button';
import type { Remote } from './remote';

type Tenant = Pick<Outputs['tenants']['get'], 'slug' | 'status'>;

/** The server accepts a request to pull for a suspended tenant, and then skips it. */
export const unlessPullable = ({ status }: Tenant) =>
  status === 'active' ? undefined : 'Nothing is pulled while the tenant is suspended.';

export function PullButton({ tenant, remote }: { tenant: Tenant; remote: Remote }) {
  return (
    <ActionButton
      size="sm"
      icon={RefreshCw}
      unavailable={remote.isPulling ? 'A pull is under way.' : unlessPullable(tenant)}
      action={() => client.remotes.pull.mutate({ tenant: tenant.slug, id: remote.id })}
      done="Pull started"
    >
      Pull now
    </ActionButton>
  );
}
