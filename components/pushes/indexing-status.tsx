'use client';

import { useQuery } from '@tanstack/react-query';
import { uniq } from 'es-toolkit';
import { api, type Outputs, pollInterval } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { Callout } from '@/components/ui/callout';
import { QueryState } from '@/components/ui/query-state';
import { Skeleton } from '@/components/ui/skeleton';
import { counted } from '@/server/core/counted';

function Status({ pending, failed, stoppedBecause, failures }: Outputs['indexing']['status']) {
  if (pending === 0) return <Callout tone="success">Indexing is up to date: no chunk is waiting.</Callout>;

  const waiting = `${counted(pending, 'chunk')} can be found by keyword, but not yet by meaning.`;
  if (failed === 0 && !stoppedBecause) {
    return (
      <Callout tone="accent" title="Indexing">
        {waiting}
      </Callout>
    );
  }

  // A file fails once for each of its chunks.
  const lines = uniq(
    failures.map(({ repoSlug, sourcePath, error }) => `${repoSlug}: ${sourcePath}: ${error}`),
  );
  return (
    <Callout tone="warning" title={stoppedBecause ? 'Indexing has stopped' : 'Indexing is failing'}>
      <p>
        {stoppedBecause} {waiting} {failed > 0 && `${counted(failed, 'chunk')} failed and will be retried.`}
      </p>
      {lines.length > 0 && (
        <details className="mt-1">
          <summary className="cursor-pointer font-medium">Show failures</summary>
          <ul className="mt-1 space-y-1 font-mono text-xs">
            {lines.map((line) => (
              <li key={line}>{line}</li>
            ))}
            {failed > failures.length && <li>and {counted(failed - failures.length, 'more chunk')}</li>}
          </ul>
        </details>
      )}
    </Callout>
  );
}

export function IndexingStatus() {
  const { slug: tenant } = useTenant();
  const query = useQuery(
    api.indexing.status.queryOptions(
      { tenant },
      { refetchInterval: ({ state }) => pollInterval(Boolean(state.data?.pending)) },
    ),
  );
  return (
    <QueryState query={query} skeleton={<Skeleton className="h-10.5" />}>
      {(status) => <Status {...status} />}
    </QueryState>
  );
}
