'use client';

import { useQuery } from '@tanstack/react-query';
import { useOpenAlerts } from '@/components/alerts/alert';
import { api } from '@/components/console/api';
import { PageHeader } from '@/components/ui/page-header';
import { QueryState } from '@/components/ui/query-state';
import { Activity } from './activity';
import { AttentionList } from './attention-list';
import { findConcerns } from './concerns';
import { FirstSteps } from './first-steps';
import { Tiles } from './tiles';

const LIVE = { refetchInterval: 30_000 };

export function DeploymentOverview() {
  const overviewQuery = useQuery(api.deployment.overview.queryOptions(undefined, LIVE));
  const healthQuery = useQuery(api.health.queryOptions(undefined, LIVE));
  const alertsQuery = useOpenAlerts();
  return (
    <>
      <PageHeader title="Overview" description="The whole deployment: counts and logs, never content." />
      <QueryState query={overviewQuery}>
        {(overview) => (
          <>
            <FirstSteps tenants={overview.tenants} />
            <QueryState query={healthQuery}>
              {(health) => (
                <>
                  <QueryState query={alertsQuery}>
                    {({ items: alerts }) => (
                      <AttentionList concerns={findConcerns({ overview, health, alerts })} />
                    )}
                  </QueryState>
                  <Tiles overview={overview} health={health} />
                </>
              )}
            </QueryState>
          </>
        )}
      </QueryState>
      <Activity />
    </>
  );
}
