'use client';

import { useQuery } from '@tanstack/react-query';
import { createContext, type ReactNode, use } from 'react';
import { AuthCard } from '@/components/ui/auth-card';
import { LoadFailure } from '@/components/ui/query-state';
import { api, type Outputs, statusOf } from './api';

export type Me = Outputs['me'];

const CurrentUser = createContext<Me | null>(null);

export function useMe(): Me {
  const me = use(CurrentUser);
  if (!me) throw new Error('useMe needs a SignedIn above it.');
  return me;
}

/** Why the user cannot take an operator's action, for a control's `unavailable`. */
export const useUnlessOperator = () =>
  useMe().deploymentRole === 'operator' ? undefined : 'Only an operator can do this.';

/** Renders nothing of the console until the server has said who is here. */
export function SignedIn({ children }: { children: ReactNode }) {
  const query = useQuery(api.me.queryOptions());
  if (query.data) return <CurrentUser value={query.data}>{children}</CurrentUser>;
  if (!query.error || statusOf(query.error) === 401) return null;
  return (
    <AuthCard title="The console cannot start">
      <LoadFailure query={query} />
    </AuthCard>
  );
}
