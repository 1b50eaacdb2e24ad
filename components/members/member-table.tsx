'use client';

import { useQuery } from '@tanstack/react-query';
import { UserMinus, UserPen, Users } from 'lucide-react';
import { useState } from 'react';
import { api } from '@/components/console/api';
import { useMe } from '@/components/console/session';
import { useTenant } from '@/components/console/tenant';
import { Badge } from '@/components/ui/badge';
import { type Column, DataTable } from '@/components/ui/data-table';
import { TimeAgo } from '@/components/ui/time-ago';
import { ChangeRoleDialog, type Member, RemoveMemberDialog } from './member-dialogs';

function MemberName({ member }: { member: Member }) {
  return (
    <span className="wrap-anywhere flex flex-wrap items-center gap-x-2">
      <span className="font-medium">{member.name}</span>
      {member.id === useMe().id && <Badge tone="accent">You</Badge>}
      {member.disabledAt && <Badge tone="danger">Disabled</Badge>}
    </span>
  );
}

const COLUMNS: Column<Member>[] = [
  { header: 'Name', cell: (member) => <MemberName member={member} /> },
  { header: 'Email', hideBelow: 'md', cell: ({ email }) => email },
  { header: 'Role', cell: ({ role }) => <Badge>{role}</Badge> },
  { header: 'Joined', hideBelow: 'sm', cell: ({ joinedAt }) => <TimeAgo time={joinedAt} /> },
];

export function MemberTable() {
  const { slug: tenant, unless } = useTenant();
  const query = useQuery(api.members.list.queryOptions({ tenant }));
  const [changing, setChanging] = useState<Member>();
  const [removing, setRemoving] = useState<Member>();
  const unavailable = unless('tenant:manage');

  return (
    <>
      <DataTable
        label="Members"
        query={query}
        columns={COLUMNS}
        rowId={({ id }) => id}
        rowMenu={(member) => ({
          name: member.name,
          actions: [
            { label: 'Change role', icon: UserPen, unavailable, onSelect: () => setChanging(member) },
            {
              label: 'Remove',
              icon: UserMinus,
              danger: true,
              unavailable,
              onSelect: () => setRemoving(member),
            },
          ],
        })}
        empty={{
          icon: Users,
          title: 'No members yet',
          description: 'Invite an admin, and the tenant can manage its own people and tokens.',
        }}
      />
      {changing && <ChangeRoleDialog member={changing} onClose={() => setChanging(undefined)} />}
      {removing && <RemoveMemberDialog member={removing} onClose={() => setRemoving(undefined)} />}
    </>
  );
}
