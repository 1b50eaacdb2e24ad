'use client';

import { Bell, BellOff, Check, CheckCheck } from 'lucide-react';
import { useState } from 'react';
import { client } from '@/components/console/api';
import { useUnlessOperator } from '@/components/console/session';
import { ActionButton } from '@/components/ui/action-button';
import { Button, ButtonLink } from '@/components/ui/button';
import { cn } from '@/components/ui/cn';
import { formatDateTime } from '@/components/ui/format';
import { TimeAgo } from '@/components/ui/time-ago';
import { type Alert, remedyFor } from './alert';
import { ResolveDialog, SilenceDialog } from './alert-dialogs';
import { SeverityBadge } from './severity-badge';

const STAKES: Partial<Record<Alert['rule'], string>> = {
  'rows-lost:memory': 'Memories exist nowhere else: agents have forgotten these until you restore them.',
  'rows-lost:kb': 'The knowledge base is a copy of your repos, so nothing is gone for good.',
};

export function AlertCard({ alert }: { alert: Alert }) {
  const { id, title, tenantId, acknowledgedBy } = alert;
  const control = { size: 'sm', unavailable: useUnlessOperator() } as const;
  const [asking, setAsking] = useState<'silence' | 'resolve'>();
  const close = () => setAsking(undefined);
  const remedy = remedyFor(alert);
  const isEmergency = alert.rule === 'rows-lost:memory';
  const silencedUntil =
    alert.silencedUntil && Date.parse(alert.silencedUntil) > Date.now() && alert.silencedUntil;

  return (
    <li
      className={cn(
        'wrap-anywhere flex flex-col gap-3 rounded-lg border p-4',
        isEmergency ? 'border-danger/50 bg-danger-soft' : 'bg-surface',
      )}
    >
      <div className="flex flex-col gap-1">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <SeverityBadge severity={alert.severity} />
          <h2 className={cn('font-semibold', isEmergency && 'text-base text-danger')}>{title}</h2>
          {tenantId && <span className="font-mono text-xs">{tenantId}</span>}
        </div>
        <p>
          {alert.detail} {STAKES[alert.rule]}
        </p>
        <p className="text-muted text-xs">
          Raised <TimeAgo time={alert.raisedAt} />
          {acknowledgedBy && ` · Acknowledged by ${acknowledgedBy}`}
          {silencedUntil && ` · Silenced until ${formatDateTime(silencedUntil)}`}
        </p>
      </div>
      <div className="flex flex-wrap gap-2">
        {remedy && (
          <ButtonLink size="sm" variant={isEmergency ? 'danger' : 'primary'} href={remedy.href}>
            {remedy.label}
          </ButtonLink>
        )}
        {!acknowledgedBy && (
          <ActionButton
            {...control}
            icon={Check}
            action={() => client.alerts.acknowledge.mutate({ id })}
            done="Alert acknowledged"
          >
            Acknowledge
          </ActionButton>
        )}
        {silencedUntil ? (
          <ActionButton
            {...control}
            icon={Bell}
            action={() => client.alerts.silence.mutate({ id, hours: 0 })}
            done="Silence ended"
          >
            End silence
          </ActionButton>
        ) : (
          <Button {...control} icon={BellOff} onClick={() => setAsking('silence')}>
            Silence
          </Button>
        )}
        <Button {...control} icon={CheckCheck} onClick={() => setAsking('resolve')}>
          Resolve
        </Button>
      </div>
      {asking === 'silence' && <SilenceDialog alert={alert} onClose={close} />}
      {asking === 'resolve' && <ResolveDialog alert={alert} onClose={close} />}
    </li>
  );
}
