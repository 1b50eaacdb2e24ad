'use client';

import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { api } from '@/components/console/api';
import { AuthCard } from '@/components/ui/auth-card';
import { Button } from '@/components/ui/button';
import { Form } from '@/components/ui/form';
import { enterWithNewPassword } from './enter';
import { NewPasswordField } from './new-password-field';
import { OneTimeLink } from './one-time-link';

export function ResetPassword() {
  return (
    <OneTimeLink purpose="reset">
      {({ code, label }) => <ResetForm code={code} email={label ?? ''} />}
    </OneTimeLink>
  );
}

function ResetForm({ code, email }: { code: string; email: string }) {
  const [password, setPassword] = useState('');
  const reset = useMutation(
    api.links.resetPassword.mutationOptions({
      onSuccess: (_, sent) => enterWithNewPassword(email, sent.password, '/'),
    }),
  );
  const pending = reset.isPending || reset.isSuccess;

  return (
    <AuthCard title="Choose a new password" description={`For ${email}. Its other sessions will end.`}>
      <Form onSubmit={() => reset.mutate({ code, password })} pending={pending} error={reset.error}>
        {/* Tells a password manager which account to update. */}
        <input hidden readOnly autoComplete="username" value={email} />
        <NewPasswordField name="password" label="New password" value={password} onChange={setPassword} />
        <Button type="submit" variant="primary" loading={pending}>
          Set password
        </Button>
      </Form>
    </AuthCard>
  );
}
