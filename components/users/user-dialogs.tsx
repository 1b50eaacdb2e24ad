'use client';

import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { api, client, type Outputs } from '@/components/console/api';
import { useMe } from '@/components/console/session';
import { ActionDialog } from '@/components/ui/action-dialog';
import { RadioGroup } from '@/components/ui/choice-fields';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { formatDateTime } from '@/components/ui/format';
import { ShownOncePanel } from '@/components/ui/shown-once-panel';
import type { DeploymentRole } from '@/server/core/access';
import { DEPLOYMENT_ROLE_OPTIONS } from './roles';

export type User = Outputs['users']['list']['items'][number];

export interface UserDialogProps {
  user: User;
  onClose: () => void;
}

const ROLE_CHOICES = [
  { value: 'none', label: 'None', hint: 'Reaches only the tenants they are a member of.' } as const,
  ...DEPLOYMENT_ROLE_OPTIONS,
];

function IfSelf({ user, children }: { user: User; children: string }) {
  if (user.id !== useMe().id) return null;
  return (
    <p>
      <strong>This is you.</strong> {children}
    </p>
  );
}

export function RoleDialog({ user, onClose }: UserDialogProps) {
  const [role, setRole] = useState<DeploymentRole | 'none'>(user.deploymentRole ?? 'none');
  return (
    <ActionDialog
      title={`Change the role of ${user.name}`}
      confirmLabel="Change role"
      variant="primary"
      action={() =>
        client.users.setRole.mutate({ id: user.id, deploymentRole: role === 'none' ? null : role })
      }
      done="Role changed"
      onClose={onClose}
    >
      <p>It applies from their next request, to their deployment tokens too.</p>

      <RadioGroup
        name="deploymentRole"
        label="Deployment role"
        options={ROLE_CHOICES}
        value={role}
        onChange={setRole}
      />

      {role !== 'operator' && <IfSelf user={user}>Only another operator can give you the role back.</IfSelf>}
    </ActionDialog>
  );
}

export function DisableDialog({ user, onClose }: UserDialogProps) {
  return (
    <ActionDialog
      title={`Disable ${user.name}?`}
      confirmLabel="Disable"
      action={() => client.users.disable.mutate({ id: user.id })}
      done="Account disabled"
      onClose={onClose}
    >
      <p>
        Their sessions end, their personal tokens stop, and the links they made are withdrawn. Their
        memberships and content stay, and so do the tokens they issued to agents.
      </p>
      <IfSelf user={user}>Only another operator can let you back in.</IfSelf>
    </ActionDialog>
  );
}

export function EnableDialog({ user, onClose }: UserDialogProps) {
  return (
    <ActionDialog
      title={`Enable ${user.name}?`}
      confirmLabel="Enable"
      variant="primary"
      action={() => client.users.enable.mutate({ id: user.id })}
      done="Account enabled"
      onClose={onClose}
    >
      They can sign in with the roles they had, and their personal tokens work again.
    </ActionDialog>
  );
}

export function SignOutDialog({ user, onClose }: UserDialogProps) {
  return (
    <ActionDialog
      title={`Sign ${user.name} out everywhere?`}
      confirmLabel="Sign out everywhere"
      action={() => client.users.signOut.mutate({ id: user.id })}
      done="Sessions ended"
      onClose={onClose}
    >
      <p>
        Every browser is signed out on its next request. They can sign in again, and their tokens keep
        working.
      </p>
      <IfSelf user={user}>This session ends too.</IfSelf>
    </ActionDialog>
  );
}

export function ResetLinkDialog({ user, onClose }: UserDialogProps) {
  const {
    data: link,
    mutate,
    isPending,
    error,
  } = useMutation(api.users.resetLink.mutationOptions({ gcTime: 0 }));
  if (link) {
    return (
      <ShownOncePanel
        title={`Reset link for ${user.name}`}
        description={`It works once, until ${formatDateTime(link.expiresAt)}.`}
        noun="reset link"
        secret={link.url}
        onClose={onClose}
      />
    );
  }
  return (
    <ConfirmDialog
      title={`Make a reset link for ${user.name}?`}
      confirmLabel="Make link"
      variant="primary"
      onConfirm={() => mutate({ id: user.id })}
      pending={isPending}
      error={error}
      onClose={onClose}
    >
      Whoever holds it can set this account's password, so it shows in the audit log of each of their tenants.
      It replaces any earlier link.
    </ConfirmDialog>
  );
}
