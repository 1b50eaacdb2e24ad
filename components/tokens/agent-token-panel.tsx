'use client';

import { useMutation } from '@tanstack/react-query';
import { api } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { TextField } from '@/components/ui/fields';
import { SidePanelForm } from '@/components/ui/side-panel-form';
import { useFields } from '@/components/ui/use-fields';
import { SHARED_TENANT, type TokenScope } from '@/server/core/access';
import { IssuedTokenPanel } from './issued-token-panel';
import { TermsFields } from './terms-fields';
import { DEFAULT_TERMS, PUSH_SCOPES, type TermsDraft, termsOf } from './token';

export function AgentTokenPanel({ onClose }: { onClose: () => void }) {
  const { slug } = useTenant();
  const { values, set, bind } = useFields<TermsDraft & { identity: string }>({
    ...DEFAULT_TERMS,
    scopes: PUSH_SCOPES,
    identity: '',
  });
  const create = useMutation(api.tokens.create.mutationOptions({ gcTime: 0 }));
  if (create.data) return <IssuedTokenPanel token={create.data} onClose={onClose} />;

  const unlessScope = (scope: TokenScope) =>
    scope === 'admin' && slug === SHARED_TENANT ? `Only operators manage ${SHARED_TENANT}.` : undefined;

  return (
    <SidePanelForm
      title="Create a token"
      description="For an agent, a CI job or a git hook."
      submitLabel="Create token"
      pending={create.isPending}
      error={create.error}
      onClose={onClose}
      onSubmit={() => create.mutate({ tenant: slug, identity: values.identity, ...termsOf(values) })}
    >
      <TextField
        label="Agent name"
        hint="Stamped on all that it pushes. A name already in use gives that agent another token."
        placeholder="ci"
        required
        {...bind('identity')}
      />
      <TermsFields value={values} onChange={set} unlessScope={unlessScope} />
    </SidePanelForm>
  );
}
