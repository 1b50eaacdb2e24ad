'use client';

import { AuthCard } from '@/components/ui/auth-card';
import { OneTimeLink } from './one-time-link';
import { SignUpForm } from './sign-up-form';

export function SetUp() {
  return (
    <OneTimeLink purpose="setup">
      {({ code }) => (
        <AuthCard
          title="Set up Bulkhead"
          description="Create the first operator's account. Operators manage tenants and people, and read the logs."
          footer="This link works once."
        >
          <SignUpForm code={code} />
        </AuthCard>
      )}
    </OneTimeLink>
  );
}
