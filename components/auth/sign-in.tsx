'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { KeyRound } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { signIn } from 'next-auth/react';
import { api } from '@/components/console/api';
import { AuthCard } from '@/components/ui/auth-card';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { PasswordField, TextField } from '@/components/ui/fields';
import { Form } from '@/components/ui/form';
import { LoadFailure } from '@/components/ui/query-state';
import { Skeleton } from '@/components/ui/skeleton';
import { useFields } from '@/components/ui/use-fields';
import { destination, enter, signInByPassword } from './enter';

/** Anyone can write a link with `?error=`, so it only chooses among our own words. */
const describeProviderError = (code: string) =>
  code === 'AccessDenied'
    ? 'This account cannot sign in. Ask an operator whether it has been disabled.'
    : 'Signing in did not complete. Try again.';

export function SignIn() {
  const parameters = useSearchParams();
  const providerError = parameters.get('error');
  const next = () => destination(parameters.get('next'));
  const methods = useQuery(api.signInMethods.queryOptions());
  const provider = methods.data?.provider;
  const { values, bind } = useFields({ email: '', password: '' });
  const byPassword = useMutation({
    mutationFn: () => signInByPassword(values.email, values.password),
    onSuccess: () => enter(next()),
  });
  const byProvider = useMutation({ mutationFn: () => signIn('oidc', { callbackUrl: next() }) });
  const pending = byPassword.isPending || byPassword.isSuccess;

  // The form cannot be sent before its script runs, and would jump when the provider's button arrives.
  if (!methods.data) {
    return (
      <AuthCard title="Sign in">
        {methods.error ? <LoadFailure query={methods} /> : <Skeleton className="h-44" />}
      </AuthCard>
    );
  }

  return (
    <AuthCard title="Sign in" footer="Forgot your password? An operator can make you a reset link.">
      {(providerError || byProvider.error) && byPassword.isIdle && (
        <Callout tone="danger" role="alert">
          {describeProviderError(providerError ?? '')}
        </Callout>
      )}
      <Form onSubmit={byPassword.mutate} pending={pending} error={byPassword.error}>
        <TextField label="Email" type="email" autoComplete="username" required autoFocus {...bind('email')} />
        <PasswordField label="Password" autoComplete="current-password" required {...bind('password')} />
        <Button type="submit" variant="primary" loading={pending}>
          Sign in
        </Button>
      </Form>
      {provider && (
        <>
          <p className="flex items-center gap-3 text-muted text-xs before:flex-1 before:border-t after:flex-1 after:border-t">
            or
          </p>
          <Button icon={KeyRound} loading={byProvider.isPending} onClick={() => byProvider.mutate()}>
            Continue with {provider}
          </Button>
        </>
      )}
    </AuthCard>
  );
}
