'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { api } from '@/components/console/api';
import type { Me } from '@/components/console/session';
import { AuthCard } from '@/components/ui/auth-card';
import { Button } from '@/components/ui/button';
import { Form } from '@/components/ui/form';
import { Skeleton } from '@/components/ui/skeleton';
import { enter, startPageOf } from './enter';
import { OneTimeLink, type OpenLink } from './one-time-link';
import { SignUpForm } from './sign-up-form';

export function Join() {
  return <OneTimeLink purpose="invitation">{(link) => <Invitation {...link} />}</OneTimeLink>;
}

function Invitation({ code, tenantId, role, deploymentRole }: OpenLink) {
  // Asked once, since a refetch would take a half-filled form off the screen.
  const me = useQuery(api.me.queryOptions(undefined, { enabled: ({ state }) => state.status === 'pending' }));
  const [wantsNewAccount, setWantsNewAccount] = useState(false);

  function renderChoice() {
    if (me.isPending) return <Skeleton className="h-24" />;
    if (!me.data || wantsNewAccount) return <SignUpForm code={code} />;
    return <AcceptForm code={code} me={me.data} onNewAccount={() => setWantsNewAccount(true)} />;
  }

  return (
    <AuthCard
      title={`Join ${tenantId ?? 'Bulkhead'}`}
      description={`You have been invited with the ${role ?? deploymentRole} role.`}
      footer={
        <a className="link" href={`/sign-in?next=/join#${code}`}>
          {me.data ? 'Sign in as someone else' : 'I already have an account'}
        </a>
      }
    >
      {renderChoice()}
    </AuthCard>
  );
}

function AcceptForm({ code, me, onNewAccount }: { code: string; me: Me; onNewAccount: () => void }) {
  const accept = useMutation(
    api.links.accept.mutationOptions({ onSuccess: ({ tenantId }) => enter(startPageOf(tenantId)) }),
  );
  const pending = accept.isPending || accept.isSuccess;
  return (
    <Form onSubmit={() => accept.mutate({ code })} pending={pending} error={accept.error} className="gap-3">
      <p>
        You are signed in as <strong className="font-medium">{me.email ?? me.name}</strong>.
      </p>
      <Button type="submit" variant="primary" loading={pending}>
        Accept invitation
      </Button>
      <Button onClick={onNewAccount}>Create a separate account</Button>
    </Form>
  );
}
