'use client';

import { useQuery } from '@tanstack/react-query';
import { api, pollInterval } from '@/components/console/api';
import { useUnlessOperator } from '@/components/console/session';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { PageHeader } from '@/components/ui/page-header';
import { QueryState } from '@/components/ui/query-state';
import { usePanel } from '@/components/ui/use-panel';
import { ChangePanel } from './change-panel';
import { ChangeProgress } from './change-progress';
import { ModelFacts } from './model-facts';

export function EmbeddingModel() {
  const query = useQuery(
    api.embedding.status.queryOptions(undefined, {
      refetchInterval: ({ state }) => pollInterval(Boolean(state.data?.next)),
    }),
  );
  const changing = usePanel('change');
  const unlessOperator = useUnlessOperator();
  const unlessIdle = query.data?.next ? 'A change is under way. Cancel it first.' : undefined;
  const unavailable = unlessOperator ?? (query.data ? unlessIdle : 'The active model has not loaded yet.');
  return (
    <>
      <PageHeader
        title="Embedding model"
        description="One model turns every tenant's text into vectors, for search by meaning."
        actions={
          <Button variant="primary" unavailable={unavailable} onClick={changing.open}>
            Change model
          </Button>
        }
      />
      <QueryState query={query}>
        {({ active, next }) => (
          <>
            <Card title="Active model" description={next && 'It answers searches until the change is done.'}>
              <ModelFacts {...active} />
            </Card>
            {next && <ChangeProgress next={next} />}
            {changing.isOpen && !unavailable && <ChangePanel active={active} onClose={changing.close} />}
          </>
        )}
      </QueryState>
    </>
  );
}
