'use client';

import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { toast } from 'sonner';
import { api } from '@/components/console/api';
import { RadioGroup } from '@/components/ui/choice-fields';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { PasswordField, TextField } from '@/components/ui/fields';
import { SidePanelForm } from '@/components/ui/side-panel-form';
import { useFields } from '@/components/ui/use-fields';
import { type Model, PROVIDERS } from './model';

const PROVIDER_OPTIONS = (['local', 'ollama', 'openai'] as const).map((value) => ({
  value,
  ...PROVIDERS[value],
}));

const BLANK = { model: '', url: '', key: '' };

function Consequences({ host }: { host?: string }) {
  return (
    <>
      {host ? (
        <p>
          <strong>Every tenant's text is sent to {host}</strong>: all files and memories, private ones too,
          and from then on every search query.
        </p>
      ) : (
        <p>Every tenant's text is embedded again, on this server.</p>
      )}
      <p>The change shows in every tenant's audit log.</p>
    </>
  );
}

export function ChangePanel({ active, onClose }: { active: Model; onClose: () => void }) {
  const { values, set, bind } = useFields({ provider: active.provider, ...BLANK });
  const [isConfirming, setIsConfirming] = useState(false);
  const change = useMutation(
    api.embedding.change.mutationOptions({
      gcTime: 0,
      onSuccess: () => {
        toast.success('Change started');
        onClose();
      },
      // Back to the form, where the error sits by its field.
      onError: () => setIsConfirming(false),
    }),
  );
  const { provider, url, key } = values;
  const model = values.model.trim();
  const isRemote = provider !== 'local';
  const { exampleModel, exampleUrl } = PROVIDERS[provider];

  return (
    <SidePanelForm
      title="Change the model"
      description="The active model keeps answering until the new one has embedded everything."
      submitLabel="Change model…"
      pending={change.isPending}
      error={change.error}
      onClose={onClose}
      onSubmit={() => setIsConfirming(true)}
    >
      <RadioGroup
        label="Provider"
        options={PROVIDER_OPTIONS}
        {...bind('provider')}
        // One provider's key must not be sent to another.
        onChange={(provider) => set({ provider, ...BLANK })}
      />
      <TextField
        label="Model"
        hint={isRemote ? undefined : `A folder on the server with an ONNX model, or ${exampleModel}.`}
        placeholder={exampleModel}
        mono
        required
        {...bind('model')}
      />
      {isRemote && (
        <>
          {/* Required although the server has defaults, so that the confirmation and the audit logs name the host. */}
          <TextField
            label="URL"
            type="url"
            pattern="https?://.+"
            title="An http or https URL"
            placeholder={exampleUrl}
            mono
            required
            {...bind('url')}
          />
          <PasswordField
            label="API key"
            hint="If the service needs one. It is stored encrypted and never shown again."
            autoComplete="off"
            {...bind('key')}
          />
        </>
      )}
      {isConfirming && (
        <ConfirmDialog
          title={`Change to ${model}?`}
          confirmLabel={isRemote ? 'Send text and change' : 'Change model'}
          variant={isRemote ? 'danger' : 'primary'}
          pending={change.isPending}
          error={null}
          onConfirm={() => change.mutate({ provider, model, url: url || undefined, key: key || undefined })}
          onClose={() => setIsConfirming(false)}
        >
          <Consequences host={isRemote ? (URL.canParse(url) ? new URL(url).host : url) : undefined} />
        </ConfirmDialog>
      )}
    </SidePanelForm>
  );
}
