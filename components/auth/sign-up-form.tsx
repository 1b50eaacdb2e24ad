'use client';

import { useMutation } from '@tanstack/react-query';
import { api } from '@/components/console/api';
import { Button } from '@/components/ui/button';
import { TextField } from '@/components/ui/fields';
import { Form } from '@/components/ui/form';
import { useFields } from '@/components/ui/use-fields';
import { enterWithNewPassword, startPageOf } from './enter';
import { NewPasswordField } from './new-password-field';

export function SignUpForm({ code }: { code: string }) {
  const { values, bind } = useFields({ name: '', email: '', password: '' });
  const signUp = useMutation(
    api.links.signUp.mutationOptions({
      onSuccess: ({ tenantId }, { email, password }) =>
        enterWithNewPassword(email, password, startPageOf(tenantId)),
    }),
  );
  const pending = signUp.isPending || signUp.isSuccess;

  return (
    <Form onSubmit={() => signUp.mutate({ code, ...values })} pending={pending} error={signUp.error}>
      <TextField label="Name" autoComplete="name" required autoFocus {...bind('name')} />
      <TextField label="Email" type="email" autoComplete="username" required {...bind('email')} />
      <NewPasswordField label="Password" {...bind('password')} />
      <Button type="submit" variant="primary" loading={pending}>
        Create account
      </Button>
    </Form>
  );
}
