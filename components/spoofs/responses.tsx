'use client';

import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { api, client, type Outputs } from '@/components/console/api';
import { useUnlessOperator } from '@/components/console/session';
import { useSuspension } from '@/components/tenants/suspension';
import { ActionDialog } from '@/components/ui/action-dialog';
import { Button, type ButtonProps } from '@/components/ui/button';
import { QueryState } from '@/components/ui/query-state';
import { Section } from '@/components/ui/section';
import type { SpoofDetail } from './spoof-event';

interface ResponseProps {
  event: SpoofDetail;
  tenant: Outputs['tenants']['get'];
}

/** What can be done about an event's sender, mildest first. */
export function Responses({ event }: { event: SpoofDetail }) {
  const query = useQuery(api.tenants.get.queryOptions({ tenant: event.tenantId }));
  return (
    <Section title="Respond">
      <QueryState query={query}>
        {(tenant) => (
          <ul className="divide-y rounded-lg border">
            <RevokeToken event={event} tenant={tenant} />
            <SwitchToReject tenant={tenant} />
            <Suspend tenant={tenant} />
          </ul>
        )}
      </QueryState>
    </Section>
  );
}

function Response({ effect, label, children, ...button }: ButtonProps & { effect: string; label: string }) {
  return (
    <li className="flex items-center justify-between gap-4 px-3 py-2">
      <span className="text-muted">{effect}</span>
      <Button size="sm" {...button}>
        {label}
      </Button>
      {children}
    </li>
  );
}

function unlessRevocable({ event: { token }, tenant }: ResponseProps) {
  if (!tenant.permissions.includes('tenant:manage'))
    return 'Only an operator or an admin of the tenant can do this.';
  if (!token) return 'The sender was signed in, and used no token of this tenant.';
  return token.revokedAt ? 'This token is revoked.' : undefined;
}

function RevokeToken({ event, tenant }: ResponseProps) {
  const [confirming, setConfirming] = useState(false);
  const { token, identityName } = event;
  return (
    <Response
      label="Revoke token"
      effect="Stop this one credential."
      unavailable={unlessRevocable({ event, tenant })}
      onClick={() => setConfirming(true)}
    >
      {confirming && token && (
        <ActionDialog
          title={`Revoke the token of ${identityName} (${token.prefix}…)?`}
          confirmLabel="Revoke token"
          action={() => client.tokens.revoke.mutate({ tenant: tenant.slug, id: token.id })}
          done="Token revoked"
          onClose={() => setConfirming(false)}
        >
          It is refused from the next request on, and cannot be brought back. The sender's other tokens keep
          working.
        </ActionDialog>
      )}
    </Response>
  );
}

function SwitchToReject({ tenant: { slug, effectiveSpoofMode } }: Pick<ResponseProps, 'tenant'>) {
  const [confirming, setConfirming] = useState(false);
  const unlessOverwriting =
    effectiveSpoofMode === 'reject' ? 'This tenant is already in reject mode.' : undefined;
  return (
    <Response
      label="Switch to reject"
      effect="Refuse every push with a false claim."
      unavailable={useUnlessOperator() ?? unlessOverwriting}
      onClick={() => setConfirming(true)}
    >
      {confirming && (
        <ActionDialog
          title={`Switch ${slug} to reject mode?`}
          confirmLabel="Switch to reject"
          variant="primary"
          action={() => client.tenants.update.mutate({ tenant: slug, spoofMode: 'reject' })}
          done={`${slug} now rejects false claims`}
          onClose={() => setConfirming(false)}
        >
          One false claim will fail a whole push, its honest files and deletions included.
        </ActionDialog>
      )}
    </Response>
  );
}

function Suspend({ tenant }: Pick<ResponseProps, 'tenant'>) {
  const { actionFor, dialog } = useSuspension();
  const { label, danger, unavailable, onSelect } = actionFor(tenant);
  return (
    <Response
      label={`${label} tenant`}
      effect={danger ? 'Stop all of its members and tokens.' : 'This tenant is suspended.'}
      variant={danger ? 'danger-outline' : 'secondary'}
      unavailable={unavailable}
      onClick={onSelect}
    >
      {dialog}
    </Response>
  );
}
