'use client';

import { skipToken, useQuery } from '@tanstack/react-query';
import { Pencil } from 'lucide-react';
import { api } from '@/components/console/api';
import { useMe, useUnlessOperator } from '@/components/console/session';
import { Button } from '@/components/ui/button';
import { usePanel } from '@/components/ui/use-panel';
import { EditTenantPanel } from './edit-tenant-panel';
import { useSuspension } from './suspension';
import { useDeparture } from './use-departure';

/** The operator's buttons for one tenant. People without a deployment role see none. */
export function TenantActions({ slug }: { slug: string }) {
  const { deploymentRole } = useMe();
  const unlessOperator = useUnlessOperator();
  const tenant = useQuery(api.tenants.get.queryOptions(deploymentRole ? { tenant: slug } : skipToken)).data;
  const editing = usePanel('edit');
  const suspension = useSuspension();
  const departure = useDeparture();
  if (!deploymentRole || !tenant) return null;

  const actions = [suspension.actionFor(tenant), ...departure.actionsFor(tenant)];
  return (
    <>
      <Button icon={Pencil} unavailable={unlessOperator} onClick={editing.open}>
        Edit
      </Button>
      {actions.map(({ label, icon, danger, unavailable, onSelect }) => (
        <Button
          key={label}
          icon={icon}
          variant={danger ? 'danger-outline' : 'secondary'}
          unavailable={unavailable}
          onClick={onSelect}
        >
          {label}
        </Button>
      ))}
      {editing.isOpen && <EditTenantPanel slug={slug} onClose={editing.close} />}
      {suspension.dialog}
      {departure.dialog}
    </>
  );
}
