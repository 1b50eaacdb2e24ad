'use client';

import { useMutation } from '@tanstack/react-query';
import { toast } from 'sonner';
import { NewPasswordField } from '@/components/auth/new-password-field';
import { api } from '@/components/console/api';
import { PasswordField } from '@/components/ui/fields';
import { SidePanelForm } from '@/components/ui/side-panel-form';
import { useFields } from '@/components/ui/use-fields';

export function PasswordPanel({ onClose }: { onClose: () => void }) {
  const { values, bind } = useFields({ current: '', password: '' });
  const change = useMutation(
    api.account.changePassword.mutationOptions({
      gcTime: 0,
      onSuccess: () => {
        toast.success('Password changed');
        onClose();
      },
    }),
  );
  return (
    <SidePanelForm
      title="Change password"
      description="Your other sessions will end. Your tokens keep working."
      submitLabel="Change password"
      onSubmit={() => change.mutate(values)}
      pending={change.isPending}
      error={change.error}
      onClose={onClose}
    >
      <PasswordField label="Current password" autoComplete="current-password" required {...bind('current')} />
      <NewPasswordField label="New password" {...bind('password')} />
    </SidePanelForm>
  );
}
