'use client';

import { useQuery } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { api, client } from '@/components/console/api';
import { useMe, useUnlessOperator } from '@/components/console/session';
import { useTenant } from '@/components/console/tenant';
import { ActionButton } from '@/components/ui/action-button';
import { ActionDialog } from '@/components/ui/action-dialog';
import { Callout } from '@/components/ui/callout';
import { formatDateTime, formatHours, formatMemories } from '@/components/ui/format';
import { QueryState } from '@/components/ui/query-state';
import { counted } from '@/server/core/counted';
import { HOUR_MS } from '@/server/core/time';
import { useDeploymentDefaults } from './tenant';

export function EraseDialog({ slug, onClose }: { slug: string; onClose: () => void }) {
  const router = useRouter();
  const counts = useQuery(api.tenants.usage.queryOptions({ tenant: slug }));
  const graceMs = useDeploymentDefaults()?.eraseGraceMs;
  const isImmediate = graceMs === 0;

  async function schedule() {
    await client.tenants.erase.mutate({ tenant: slug, confirm: slug });
    // The tenant's own pages are about to go.
    if (isImmediate) router.push('/backups?kind=erasure');
  }

  return (
    <ActionDialog
      title={`Erase ${slug}?`}
      confirmLabel={isImmediate ? 'Erase now' : 'Schedule erasure'}
      requireTyped={slug}
      unavailable={graceMs === undefined ? 'The grace period has not loaded yet.' : undefined}
      action={schedule}
      done={isImmediate ? `Erasing ${slug}` : `Scheduled the erasure of ${slug}`}
      onClose={onClose}
    >
      <QueryState query={counts}>
        {({ usage }) => (
          <p>
            Its <strong>{formatMemories(usage.memories)}</strong> and{' '}
            <strong>{counted(usage.chunks, 'chunk')}</strong> in {counted(usage.repos, 'repo')} go from the
            database, the indexes, the journal and every backup, with its tokens and logs.{' '}
            <strong>No restore brings them back.</strong>
          </p>
        )}
      </QueryState>
      {isImmediate ? (
        <p>
          This deployment has <strong>no grace period</strong>, so it cannot be called off.
        </p>
      ) : (
        graceMs && (
          <p>
            It is suspended now, and erased after a grace period of{' '}
            <strong>{formatHours(graceMs / HOUR_MS)}</strong>. Until then you can call it off.
          </p>
        )
      )}
    </ActionDialog>
  );
}

export function ErasureBanner() {
  const { slug: tenant, eraseAt } = useTenant();
  const { deploymentRole } = useMe();
  const unavailable = useUnlessOperator();
  if (!eraseAt) return null;
  return (
    <Callout
      tone="danger"
      title={`This tenant will be erased on ${formatDateTime(eraseAt)}`}
      action={
        deploymentRole && (
          <ActionButton
            size="sm"
            unavailable={unavailable}
            action={() => client.tenants.cancelErasure.mutate({ tenant })}
            done="Erasure called off. The tenant stays suspended"
          >
            Call it off
          </ActionButton>
        )
      }
    >
      All of its memories and repos will go, from the backups too. Until then, an operator can call it off.
    </Callout>
  );
}
