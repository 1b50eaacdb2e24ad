'use client';

import { useRouter } from 'next/navigation';
import { useState } from 'react';
import { client, type Inputs, type Outputs } from '@/components/console/api';
import { useMe } from '@/components/console/session';
import { useTenant } from '@/components/console/tenant';
import { ActionDialog } from '@/components/ui/action-dialog';
import { RadioGroup } from '@/components/ui/choice-fields';
import { LeaverDialog } from './leaver-dialog';
import { ROLE_OPTIONS } from './roles';

export type Member = Outputs['members']['list']['items'][number];

interface MemberDialogProps {
  member: Member;
  onClose: () => void;
}

export function ChangeRoleDialog({ member, onClose }: MemberDialogProps) {
  const { slug: tenant } = useTenant();
  const [role, setRole] = useState(member.role);
  return (
    <ActionDialog
      title={`Change the role of ${member.name}`}
      confirmLabel="Change role"
      variant="primary"
      action={() => client.members.setRole.mutate({ tenant, id: member.id, role })}
      done="Role changed"
      onClose={onClose}
    >
      <p>It applies from their next request, to their personal tokens too.</p>

      <RadioGroup name="role" label="Role" options={ROLE_OPTIONS} value={role} onChange={setRole} />

      {member.role === 'admin' && role !== 'admin' && <p>The open invitations they made are withdrawn.</p>}
    </ActionDialog>
  );
}

export function RemoveMemberDialog({ member, onClose }: MemberDialogProps) {
  const me = useMe();
  const router = useRouter();
  const losesThisPage = member.id === me.id && !me.deploymentRole;

  async function remove(removal: Inputs['members']['remove']) {
    await client.members.remove.mutate(removal);
    if (losesThisPage) router.push('/account');
  }

  return (
    <LeaverDialog leaver={member} noun="member" remove={remove} onClose={onClose}>
      <p>
        They lose access from their next request, and their personal tokens for this tenant are revoked. What
        they shared with the team stays, and so do the tokens that they issued to agents.
      </p>
      {losesThisPage && (
        <p>
          <strong>This is you.</strong> You will need a new invitation to come back.
        </p>
      )}
    </LeaverDialog>
  );
}
