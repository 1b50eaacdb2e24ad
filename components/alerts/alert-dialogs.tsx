'use client';

import { useState } from 'react';
import { client } from '@/components/console/api';
import { ActionDialog } from '@/components/ui/action-dialog';
import { Callout } from '@/components/ui/callout';
import { SelectField } from '@/components/ui/fields';
import { formatHours } from '@/components/ui/format';
import type { Alert } from './alert';

interface AlertDialogProps {
  alert: Alert;
  onClose: () => void;
}

const SILENCES = [1, 8, 24, 7 * 24, 30 * 24].map((hours) => ({
  value: String(hours),
  label: formatHours(hours),
}));

export function SilenceDialog({ alert: { id }, onClose }: AlertDialogProps) {
  const [hours, setHours] = useState('8');
  return (
    <ActionDialog
      title="Silence this alert?"
      confirmLabel="Silence"
      variant="primary"
      action={() => client.alerts.silence.mutate({ id, hours: Number(hours) })}
      done="Alert silenced"
      onClose={onClose}
    >
      <p>No webhook is sent for it, even if it goes away and returns. It stays on this page.</p>

      <SelectField name="hours" label="For" options={SILENCES} value={hours} onChange={setHours} />
    </ActionDialog>
  );
}

const LOSS_WARNINGS: Partial<Record<Alert['rule'], string>> = {
  'rows-lost:memory':
    'These memories cannot be pushed again. Agents go on without them, and once the backups that hold them expire, they are gone for good. Restore them instead.',
  'rows-lost:kb':
    'Searches go on without the missing files until their repos are pushed again, and nothing will remind you.',
};

export function ResolveDialog({ alert: { id, rule, tenantId, detail }, onClose }: AlertDialogProps) {
  const warning = LOSS_WARNINGS[rule];
  const resolving = {
    action: () => client.alerts.resolve.mutate({ id, acceptLoss: Boolean(warning) }),
    done: 'Alert resolved',
    onClose,
  };
  if (!warning) {
    return (
      <ActionDialog title="Resolve this alert?" confirmLabel="Resolve" variant="primary" {...resolving}>
        If its cause is still there, it returns at the next check.
      </ActionDialog>
    );
  }
  return (
    <ActionDialog
      title={`Accept the loss in ${tenantId}?`}
      confirmLabel="Accept the loss"
      requireTyped={tenantId ?? undefined}
      {...resolving}
    >
      <p>{detail} This alert closes by itself once they are back.</p>

      <Callout tone="danger" title="Resolving it now gives them up">
        {warning}
      </Callout>
    </ActionDialog>
  );
}
