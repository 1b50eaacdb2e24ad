'use client';

import { useMutation } from '@tanstack/react-query';
import { groupBy } from 'es-toolkit';
import { Play, ShieldCheck } from 'lucide-react';
import { cliCommand } from '@/components/connect/commands';
import { api, type Outputs } from '@/components/console/api';
import { useUnlessOperator } from '@/components/console/session';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { formatDateTime, formatDuration } from '@/components/ui/format';
import { PageHeader } from '@/components/ui/page-header';
import { counted } from '@/server/core/counted';

type Report = Outputs['deployment']['checkIsolation'];

export function IsolationCheck() {
  const check = useMutation(api.deployment.checkIsolation.mutationOptions());
  return (
    <>
      <PageHeader
        title="Isolation check"
        description="Proves on this live deployment that tenants cannot read, forge or overwrite each other's content."
        actions={
          <Button
            variant="primary"
            icon={Play}
            unavailable={useUnlessOperator()}
            loading={check.isPending}
            onClick={() => check.mutate()}
          >
            Run check
          </Button>
        }
      />
      {check.error && (
        <Callout tone="danger" role="alert" title="The check could not run">
          {check.error.message}
        </Callout>
      )}
      {check.data ? (
        <Results report={check.data} startedAt={check.submittedAt} />
      ) : (
        <Card>
          <EmptyState
            icon={ShieldCheck}
            tone={check.isPending ? 'accent' : 'neutral'}
            title={check.isPending ? 'Checking…' : 'Ready to check'}
            description="Two throw-away tenants try to reach each other through the real API, and are then deleted. Every tenant's index stamps are also compared with the database."
            command={cliCommand('verify')}
          />
        </Card>
      )}
    </>
  );
}

function Results({ report: { ok, checks, durationMs }, startedAt }: { report: Report; startedAt: number }) {
  const failed = checks.filter((check) => !check.ok).length;
  const all = counted(checks.length, 'check');
  return (
    <>
      <Callout
        tone={ok ? 'success' : 'danger'}
        role="status"
        title={ok ? `All ${all} passed` : `${failed} of ${all} failed`}
      >
        Run on {formatDateTime(startedAt)}, in {formatDuration(durationMs)}.
      </Callout>
      {Object.entries(groupBy(checks, ({ promise }) => promise)).map(([promise, ofPromise]) => (
        <Card key={promise} title={promise} flush>
          <ul aria-label={promise} className="divide-y">
            {ofPromise.map(({ name, ok, detail }) => (
              <li
                key={name}
                className="grid grid-cols-[4.5rem_minmax(0,1fr)] gap-x-3 px-4 py-2 md:grid-cols-[4.5rem_2fr_3fr]"
              >
                <span>
                  <Badge dot tone={ok ? 'success' : 'danger'}>
                    {ok ? 'Passed' : 'Failed'}
                  </Badge>
                </span>
                <span className="font-medium">{name}</span>
                <span className="wrap-anywhere text-muted max-md:col-start-2">{detail}</span>
              </li>
            ))}
          </ul>
        </Card>
      ))}
    </>
  );
}
