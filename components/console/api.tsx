'use client';

import {
  keepPreviousData,
  MutationCache,
  QueryCache,
  QueryClient,
  QueryClientProvider,
} from '@tanstack/react-query';
import { createTRPCClient, httpLink, isTRPCClientError } from '@trpc/client';
import { createTRPCOptionsProxy } from '@trpc/tanstack-react-query';
import type { ReactNode } from 'react';
import type { AppRouter } from '@/server/routers/root';
import { reachServer } from './reach-server';

export type { Inputs, Outputs } from '@/server/routers/root';

export const statusOf = (error: unknown) =>
  isTRPCClientError<AppRouter>(error) ? error.data?.httpStatus : undefined;

const PUBLIC_PAGES = ['/sign-in', '/setup', '/join', '/reset'];

/** A session can end at any moment. A full page load also drops what it had fetched. */
function leaveIfSignedOut(error: unknown) {
  const { pathname, search } = window.location;
  if (statusOf(error) !== 401 || PUBLIC_PAGES.includes(pathname)) return;
  window.location.replace(
    pathname === '/' ? '/sign-in' : `/sign-in?${new URLSearchParams({ next: pathname + search })}`,
  );
}

// One for the whole module is safe: queries run in the browser only, so the server's copy stays empty.
const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: leaveIfSignedOut }),
  mutationCache: new MutationCache({
    onError: leaveIfSignedOut,
    // Any change may show in any list, count or log.
    onSuccess: () => void queryClient.invalidateQueries(),
  }),
  defaultOptions: {
    // A refusal would only be repeated.
    queries: {
      retry: (failures, error) => failures < 1 && (statusOf(error) ?? 500) >= 500,
      networkMode: 'always',
    },
    mutations: { networkMode: 'always' },
  },
});

/** For calls outside React Query, such as the pages of an export. */
export const client = createTRPCClient<AppRouter>({
  links: [httpLink({ url: '/api/trpc', methodOverride: 'POST', fetch: reachServer })],
});

export const api = createTRPCOptionsProxy<AppRouter>({ client, queryClient });

/** Query options that keep a list on screen while its next page or filter loads. */
export const smoothly = { placeholderData: keepPreviousData };

/** Polls count against the tenant's request rate, so they are quick only while something moves. */
export const pollInterval = (isMoving: boolean | undefined) => (isMoving ? 2000 : 15_000);

export function ApiProvider({ children }: { children: ReactNode }) {
  return <QueryClientProvider client={queryClient}>{children}</QueryClientProvider>;
}
