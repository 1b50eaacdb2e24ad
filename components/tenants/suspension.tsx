'use client';

import { useQuery } from '@tanstack/react-query';
import { CirclePause, CirclePlay } from 'lucide-react';
import { useState } from 'react';
import { api, client } from '@/components/console/api';
import { useUnlessOperator } from '@/components/console/session';
import { ActionDialog } from '@/components/ui/action-dialog';
import { formatMemories } from '@/components/ui/format';
import { SHARED_TENANT } from '@/server/core/access';
import { counted } from '@/server/core/counted';
import type { Tenant } from './tenant';

type Target = Pick<Tenant, 'slug' | 'status'> & Partial<Pick<Tenant, 'eraseAt'>>;

/** Suspend or Resume, whichever applies, for a button or a menu. Render `dialog` once. */
export function useSuspension() {
  const unlessOperator = useUnlessOperator();
  const [target, setTarget] = useState<Target>();

  function actionFor(tenant: Target) {
    const isActive = tenant.status === 'active';
    const unlessOrdinary =
      tenant.slug === SHARED_TENANT ? 'Every tenant reads this one. Revoke its tokens instead.' : undefined;
    return {
      label: isActive ? 'Suspend' : 'Resume',
      icon: isActive ? CirclePause : CirclePlay,
      danger: isActive,
      unavailable: unlessOperator ?? (tenant.eraseAt ? 'Call off its erasure first.' : unlessOrdinary),
      onSelect: () => setTarget(tenant),
    };
  }

  const Dialog = target?.status === 'active' ? SuspendDialog : ResumeDialog;
  return { actionFor, dialog: target && <Dialog slug={target.slug} onClose={() => setTarget(undefined)} /> };
}

interface DialogProps {
  slug: string;
  onClose: () => void;
}

function SuspendDialog({ slug, onClose }: DialogProps) {
  const usage = useQuery(api.tenants.usage.queryOptions({ tenant: slug })).data?.usage;
  const content = usage
    ? `${counted(usage.chunks, 'chunk')} and ${formatMemories(usage.memories)}`
    : 'chunks and memories';
  return (
    <ActionDialog
      title={`Suspend ${slug}?`}
      confirmLabel="Suspend"
      requireTyped={slug}
      action={() => client.tenants.suspend.mutate({ tenant: slug })}
      done={`Suspended ${slug}`}
      onClose={onClose}
    >
      <p>Its members and tokens can neither push nor search, from their next request on.</p>
      <p>
        Its <strong>{content}</strong> are kept, and you can resume it at any time.
      </p>
    </ActionDialog>
  );
}

function ResumeDialog({ slug, onClose }: DialogProps) {
  return (
    <ActionDialog
      title={`Resume ${slug}?`}
      confirmLabel="Resume"
      variant="primary"
      action={() => client.tenants.resume.mutate({ tenant: slug })}
      done={`Resumed ${slug}`}
      onClose={onClose}
    >
      Its members, and every token that has not been revoked or expired, work again at once.
    </ActionDialog>
  );
}
