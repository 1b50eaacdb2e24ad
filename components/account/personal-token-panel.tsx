'use client';

import { useMutation } from '@tanstack/react-query';
import { intersection } from 'es-toolkit';
import { useSearchParams } from 'next/navigation';
import { client } from '@/components/console/api';
import { useMe } from '@/components/console/session';
import { IssuedTokenPanel } from '@/components/tokens/issued-token-panel';
import { LifetimeField, TermsFields } from '@/components/tokens/terms-fields';
import { DEFAULT_TERMS, expiryAfter, PUSH_SCOPES, termsOf } from '@/components/tokens/token';
import { SelectField } from '@/components/ui/fields';
import { SidePanelForm } from '@/components/ui/side-panel-form';
import { useFields } from '@/components/ui/use-fields';
import { ROLE_SCOPES } from '@/server/core/access';

/** No slug is empty. */
const WHOLE_DEPLOYMENT = '';

export function PersonalTokenPanel({ onClose }: { onClose: () => void }) {
  const { deploymentRole, memberships } = useMe();
  const reaches = [
    ...(deploymentRole
      ? [{ value: WHOLE_DEPLOYMENT, label: `The whole deployment, as ${deploymentRole}` }]
      : []),
    ...memberships.map(({ tenantId, name, role }) => ({
      value: tenantId,
      label: `${name} (${tenantId}), as ${role}`,
    })),
  ];
  // A tenant's own pages send people here for a token to push with.
  const linkedSlug = useSearchParams().get('tenant');
  const linked = memberships.find(({ tenantId }) => tenantId === linkedSlug);
  const { values, set, bind } = useFields({
    ...DEFAULT_TERMS,
    ...(linked && { scopes: intersection(PUSH_SCOPES, ROLE_SCOPES[linked.role]) }),
    tenant: linked?.tenantId ?? reaches[0]?.value ?? WHOLE_DEPLOYMENT,
  });
  const role = memberships.find(({ tenantId }) => tenantId === values.tenant)?.role;
  const create = useMutation({
    gcTime: 0,
    mutationFn: () =>
      values.tenant === WHOLE_DEPLOYMENT
        ? client.account.createDeploymentToken.mutate({ expiresAt: expiryAfter(values.lifetime) })
        : client.account.createToken.mutate({ tenant: values.tenant, ...termsOf(values) }),
  });
  if (create.data) return <IssuedTokenPanel token={create.data} onClose={onClose} />;

  return (
    <SidePanelForm
      title="Create a personal token"
      description="It acts as you, and never has more rights than you do."
      submitLabel="Create token"
      onSubmit={create.mutate}
      pending={create.isPending}
      error={create.error}
      onClose={onClose}
    >
      <SelectField
        label="Works in"
        options={reaches}
        hint={role ? undefined : "For the CLI and the API. It reads no tenant's content."}
        {...bind('tenant')}
        // The scopes that were ticked may be beyond the role in the other tenant.
        onChange={(tenant) => set({ tenant, scopes: DEFAULT_TERMS.scopes })}
      />
      {role ? (
        <TermsFields
          value={values}
          onChange={set}
          unlessScope={(scope) =>
            ROLE_SCOPES[role].includes(scope) ? undefined : `The ${role} role does not have this.`
          }
        />
      ) : (
        <LifetimeField {...bind('lifetime')} />
      )}
    </SidePanelForm>
  );
}
