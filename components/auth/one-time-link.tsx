'use client';

import { skipToken, useQuery } from '@tanstack/react-query';
import { Fragment, type ReactNode } from 'react';
import { api, type Outputs, statusOf } from '@/components/console/api';
import { AuthCard } from '@/components/ui/auth-card';
import { ButtonLink } from '@/components/ui/button';
import { QueryState } from '@/components/ui/query-state';
import { useFragment } from '@/components/ui/use-fragment';

export type OpenLink = Outputs['links']['inspect'] & { code: string };

const NEW_LINK_FROM: Record<OpenLink['purpose'], string> = {
  setup: 'Until there is an operator, the server prints a new set-up link each time it starts.',
  invitation: 'Ask whoever invited you for a new one.',
  reset: 'Ask an operator for a new one.',
};

interface OneTimeLinkProps {
  purpose: OpenLink['purpose'];
  children: (link: OpenLink) => ReactNode;
}

/** Opens the link whose code is in the fragment, which browsers keep out of requests and logs. */
export function OneTimeLink({ purpose, children }: OneTimeLinkProps) {
  const code = useFragment();
  // Asked once: using the link spends it, and the page must not call it dead on the way out.
  const query = useQuery(
    api.links.inspect.queryOptions(code ? { code } : skipToken, { staleTime: 'static' }),
  );
  if (code && query.data?.purpose === purpose)
    return <Fragment key={code}>{children({ ...query.data, code })}</Fragment>;

  const status = statusOf(query.error);
  if (code === '' || query.data || status === 400 || status === 404) {
    return (
      <AuthCard
        title="This link does not work"
        description={`It is incomplete, has been used, has expired or was withdrawn. ${NEW_LINK_FROM[purpose]}`}
      >
        <ButtonLink href="/sign-in">Go to sign-in</ButtonLink>
      </AuthCard>
    );
  }
  return (
    <AuthCard title="Opening your link">
      <QueryState query={query}>{() => null}</QueryState>
    </AuthCard>
  );
}
