'use client';

import { useQuery } from '@tanstack/react-query';
import { UserPlus } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { api, client, smoothly } from '@/components/console/api';
import { useUnlessOperator } from '@/components/console/session';
import { InvitationTable } from '@/components/members/invitation-table';
import { InvitePanel } from '@/components/members/invite-panel';
import { TokenTable } from '@/components/tokens/token-table';
import { Button, ButtonLink } from '@/components/ui/button';
import { LinkTabs } from '@/components/ui/link-tabs';
import { PageHeader } from '@/components/ui/page-header';
import { usePager } from '@/components/ui/pager';
import { usePanel } from '@/components/ui/use-panel';
import { People } from './people';
import { DEPLOYMENT_ROLE_OPTIONS } from './roles';

function Invitations() {
  return (
    <InvitationTable
      query={useQuery(api.users.invitations.queryOptions())}
      withdraw={(input) => client.users.withdrawInvitation.mutate(input)}
      unavailable={useUnlessOperator()}
    />
  );
}

function DeploymentTokens() {
  const pager = usePager();
  return (
    <TokenTable
      label="Deployment tokens"
      query={useQuery(api.users.tokens.queryOptions({ cursor: pager.cursor }, smoothly))}
      pager={pager}
      revoke={(input) => client.users.revokeToken.mutate(input)}
      unavailable={useUnlessOperator()}
      empty={{
        title: 'No deployment tokens',
        description: "They carry an operator's or auditor's role to the CLI. Each person makes their own.",
        action: <ButtonLink href="/account?panel=token">Create yours</ButtonLink>,
      }}
    />
  );
}

const TABS = [
  { name: 'people', label: 'People', Content: People },
  { name: 'invitations', label: 'Invitations', Content: Invitations },
  { name: 'tokens', label: 'Deployment tokens', Content: DeploymentTokens },
] as const;

export function UserDirectory() {
  const unlessOperator = useUnlessOperator();
  const invitation = usePanel('invite');
  const chosen = useSearchParams().get('tab');
  const tab = TABS.find(({ name }) => name === chosen) ?? TABS[0];

  return (
    <>
      <PageHeader
        title="Users"
        description="Everyone with an account. Operators and auditors are invited here, members by their tenant."
        actions={
          <Button variant="primary" icon={UserPlus} unavailable={unlessOperator} onClick={invitation.open}>
            Invite
          </Button>
        }
      />
      <LinkTabs
        label="Users"
        tabs={TABS.map(({ name, label }) => ({
          label,
          href: `/users?tab=${name}`,
          current: name === tab.name,
        }))}
      />
      <tab.Content />
      {invitation.isOpen && !unlessOperator && (
        <InvitePanel
          title="Invite an operator or auditor"
          roles={DEPLOYMENT_ROLE_OPTIONS}
          defaultRole="auditor"
          invite={({ label, role }) => client.users.invite.mutate({ label, deploymentRole: role })}
          onClose={invitation.close}
        />
      )}
    </>
  );
}
