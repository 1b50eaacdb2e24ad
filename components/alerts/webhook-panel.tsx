'use client';

import { useMutation } from '@tanstack/react-query';
import { api, type Inputs } from '@/components/console/api';
import { RadioGroup } from '@/components/ui/choice-fields';
import { SelectField, TextField } from '@/components/ui/fields';
import { ShownOncePanel } from '@/components/ui/shown-once-panel';
import { SidePanelForm } from '@/components/ui/side-panel-form';
import { useFields } from '@/components/ui/use-fields';
import { SEVERITY_OPTIONS } from './alert';

const FORMATS = [
  { value: 'generic', label: 'Generic', hint: 'The alert as JSON, for your own receiver.' },
  { value: 'slack', label: 'Slack', hint: 'A message for an incoming webhook.' },
] as const;

export function WebhookPanel({ onClose }: { onClose: () => void }) {
  const { values, bind } = useFields<Inputs['webhooks']['create']>({
    name: '',
    url: '',
    format: 'generic',
    minSeverity: 'warning',
  });
  const create = useMutation(api.webhooks.create.mutationOptions({ gcTime: 0 }));
  if (create.data) {
    return (
      <ShownOncePanel
        title="Webhook added"
        description={create.data.name}
        noun="signing secret"
        secret={create.data.secret}
        onClose={onClose}
      >
        <p className="text-muted">
          Each delivery carries a webhook-signature header, which any Standard Webhooks library verifies with
          this secret.
        </p>
      </ShownOncePanel>
    );
  }
  return (
    <SidePanelForm
      title="Add a webhook"
      description="It is told when an alert is raised and when it is resolved."
      submitLabel="Add webhook"
      pending={create.isPending}
      error={create.error}
      onClose={onClose}
      onSubmit={() => create.mutate(values)}
    >
      <TextField label="Name" placeholder="On call" required {...bind('name')} />
      <TextField
        label="URL"
        hint="Kept as a secret: only its host is shown again."
        mono
        required
        {...bind('url')}
      />
      <RadioGroup label="Format" options={FORMATS} {...bind('format')} />
      <SelectField label="Lowest severity to send" options={SEVERITY_OPTIONS} {...bind('minSeverity')} />
    </SidePanelForm>
  );
}
