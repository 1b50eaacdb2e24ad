'use client';

import { useQuery } from '@tanstack/react-query';
import { SUBSTRATE_NAMES } from '@/components/backups/job';
import { api, client, type Outputs } from '@/components/console/api';
import { useUnlessOperator } from '@/components/console/session';
import { type Column, DataTable } from '@/components/ui/data-table';
import { FilterSelect } from '@/components/ui/filter-bar';
import { useAction } from '@/components/ui/use-action';
import { SUBSTRATES } from '@/server/core/access';
import { SEVERITY_OPTIONS } from './alert';
import { SeverityBadge } from './severity-badge';

type Rule = Outputs['alerts']['rules']['items'][number];

function SeverityChoice({ id: rule, title, severity }: Rule) {
  const { run } = useAction();
  if (useUnlessOperator()) return <SeverityBadge severity={severity} />;
  return (
    <div className="w-28">
      <FilterSelect
        label={`Severity of “${title}”`}
        options={SEVERITY_OPTIONS}
        value={severity}
        onChange={(severity) =>
          severity && run(() => client.alerts.setSeverity.mutate({ rule, severity }), 'Severity changed')
        }
      />
    </div>
  );
}

function substrateOf({ id }: Rule) {
  const substrate = SUBSTRATES.find((substrate) => id.endsWith(`:${substrate}`));
  return substrate && SUBSTRATE_NAMES[substrate];
}

const COLUMNS: Column<Rule>[] = [
  { header: 'Alert', className: 'font-medium', cell: ({ title }) => title },
  { header: 'Substrate', hideBelow: 'sm', cell: substrateOf },
  {
    header: 'Default',
    hideBelow: 'md',
    cell: ({ defaultSeverity }) => <SeverityBadge severity={defaultSeverity} />,
  },
  { header: 'Severity', cell: (rule) => <SeverityChoice {...rule} /> },
];

export function SeverityRules() {
  const query = useQuery(api.alerts.rules.queryOptions());
  return (
    <>
      <p className="text-muted">
        The severity decides which webhooks are told. An operator's change applies to open alerts too.
      </p>
      <DataTable
        label="Severities"
        query={query}
        columns={COLUMNS}
        rowId={({ id }) => id}
        empty={{ title: 'No kinds of alert' }}
      />
    </>
  );
}
