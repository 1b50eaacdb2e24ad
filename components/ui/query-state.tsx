'use client';

import { CircleAlert, RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button';
import { Callout } from './callout';
import { EmptyState } from './empty-state';
import { Skeleton } from './skeleton';

/** The part of a TanStack Query result that the kit reads. */
export interface Query<Data> {
  data: Data | undefined;
  error: { message: string } | null;
  isFetching: boolean;
  isPlaceholderData?: boolean;
  refetch: () => unknown;
}

function RetryButton({ query }: { query: Query<unknown> }) {
  return (
    <Button size="sm" icon={RotateCw} loading={query.isFetching} onClick={() => query.refetch()}>
      Try again
    </Button>
  );
}

export function LoadFailure({ query }: { query: Query<unknown> }) {
  return (
    // Directly on the page it brings the frame that a table or a card would give it.
    <div role="alert" className="rounded-lg [main>&]:border [main>&]:bg-surface">
      <EmptyState
        icon={CircleAlert}
        tone="danger"
        title="Failed to load"
        description={query.error?.message}
        action={<RetryButton query={query} />}
      />
    </div>
  );
}

/** Data that failed to refresh stays on screen, under a notice that it may be old. */
export function RefreshFailure({ query }: { query: Query<unknown> }) {
  if (!query.error || query.data === undefined) return null;
  return (
    <Callout
      tone="warning"
      role="status"
      title="This may be out of date"
      action={<RetryButton query={query} />}
    >
      {query.error.message}
    </Callout>
  );
}

const textSkeleton = (
  <div className="flex flex-col gap-3">
    <Skeleton className="w-1/3" />
    <Skeleton className="w-2/3" />
    <Skeleton className="w-1/2" />
  </div>
);

interface QueryStateProps<Data> {
  query: Query<Data>;
  skeleton?: ReactNode;
  children: (data: Data) => ReactNode;
}

export function QueryState<Data>({ query, skeleton = textSkeleton, children }: QueryStateProps<Data>) {
  if (query.data !== undefined) {
    return (
      <>
        <RefreshFailure query={query} />
        {children(query.data)}
      </>
    );
  }
  if (query.error) return <LoadFailure query={query} />;
  return (
    <div role="status" aria-label="Loading">
      {skeleton}
    </div>
  );
}
