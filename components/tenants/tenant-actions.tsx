'use client';

import { skipToken, useQuery } from '@tanstack/react-query';
import { Pencil } from 'lucide-react';
import { parseAsBoolean, useQueryState } from 'nuqs';
import { api } from '@/components/console/api';
import { useMe, useUnlessOperator } from '@/components/console/session';
import { Button } from '@/components/ui/button';
import { EditTenantPanel } from './edit-tenant-panel';
import { useSuspension } from './suspension';

/** The operator's buttons for one tenant. People without a deployment role see none. */
export function TenantActions({ slug }: { slug: string }) {
  const { deploymentRole } = useMe();
  const unlessOperator = useUnlessOperator();
  const tenant = useQuery(api.tenants.get.queryOptions(deploymentRole ? { tenant: slug } : skipToken)).data;
  const [editing, setEditing] = useQueryState('edit', parseAsBoolean.withOptions({ history: 'push' }));
  const suspension = useSuspension();
  if (!deploymentRole || !tenant) return null;

  const { label, icon, danger, unavailable, onSelect } = suspension.actionFor(tenant);
  return (
    <>
      <Button icon={Pencil} unavailable={unlessOperator} onClick={() => setEditing(true)}>
        Edit
      </Button>
      <Button
        icon={icon}
        variant={danger ? 'danger-outline' : 'secondary'}
        unavailable={unavailable}
        onClick={onSelect}
      >
        {label}
      </Button>
      {editing && <EditTenantPanel slug={slug} onClose={() => setEditing(null)} />}
      {suspension.dialog}
    </>
  );
}
