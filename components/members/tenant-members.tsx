'use client';

import { useQuery } from '@tanstack/react-query';
import { UserPlus, Users } from 'lucide-react';
import { api, client } from '@/components/console/api';
import { tenantPath } from '@/components/console/navigation';
import { useTenant } from '@/components/console/tenant';
import { Button, ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { PageHeader } from '@/components/ui/page-header';
import { Section } from '@/components/ui/section';
import { usePanel } from '@/components/ui/use-panel';
import { SHARED_TENANT } from '@/server/core/access';
import { AgentTable } from './agent-table';
import { InvitationTable } from './invitation-table';
import { InvitePanel } from './invite-panel';
import { MemberTable } from './member-table';
import { ROLE_OPTIONS } from './roles';

const SHARED_HAS_NONE = `${SHARED_TENANT} has no members`;

function OpenInvitations() {
  const { slug: tenant, unless } = useTenant();
  return (
    <Section title="Open invitations">
      <InvitationTable
        query={useQuery(api.members.invitations.queryOptions({ tenant }))}
        withdraw={(input) => client.members.withdrawInvitation.mutate({ tenant, ...input })}
        unavailable={unless('tenant:manage')}
      />
    </Section>
  );
}

export function TenantMembers() {
  const { slug: tenant, name, unless } = useTenant();
  const invitation = usePanel('invite');
  const isShared = tenant === SHARED_TENANT;
  const unavailable = isShared ? `${SHARED_HAS_NONE}.` : unless('tenant:manage');

  return (
    <>
      <PageHeader
        title="Members"
        description="The people who can sign in to this tenant, and the agents that work in it."
        actions={
          <Button variant="primary" icon={UserPlus} unavailable={unavailable} onClick={invitation.open}>
            Invite member
          </Button>
        }
      />
      {isShared ? (
        <Card>
          <EmptyState
            icon={Users}
            title={SHARED_HAS_NONE}
            description="Every tenant reads it, and only tokens that an operator issues write to it."
            action={<ButtonLink href={tenantPath(tenant, '/tokens')}>See its tokens</ButtonLink>}
          />
        </Card>
      ) : (
        <>
          <MemberTable />
          <OpenInvitations />
        </>
      )}
      <AgentTable />
      {invitation.isOpen && !unavailable && (
        <InvitePanel
          title={`Invite someone to ${name}`}
          roles={ROLE_OPTIONS}
          defaultRole="reader"
          invite={(input) => client.members.invite.mutate({ tenant, ...input })}
          onClose={invitation.close}
        />
      )}
    </>
  );
}
