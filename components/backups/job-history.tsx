'use client';

import { useIsMutating, useQuery } from '@tanstack/react-query';
import { History } from 'lucide-react';
import { api, smoothly } from '@/components/console/api';
import { type Column, DataTable } from '@/components/ui/data-table';
import { FilterSelect } from '@/components/ui/filter-bar';
import { usePager } from '@/components/ui/pager';
import { Section } from '@/components/ui/section';
import { SidePanel } from '@/components/ui/side-panel';
import { TimeAgo } from '@/components/ui/time-ago';
import { parseAsOption, useFilters } from '@/components/ui/use-filters';
import { JOB_KINDS, type Job, jobSubject, jobTitle, RUNNING_POLL_MS, useOpenJob } from './job';
import { JobReport } from './job-report';
import { JobStatus } from './job-status';

const FILTERS = { kind: parseAsOption(JOB_KINDS) };
const IDLE_POLL_MS = 5000;

const COLUMNS: Column<Job>[] = [
  { header: 'Job', cell: jobTitle },
  { header: 'Covers', hideBelow: 'sm', cell: jobSubject },
  { header: 'Status', cell: (job) => <JobStatus job={job} /> },
  { header: 'By', hideBelow: 'lg', cell: ({ actorName }) => actorName },
  { header: 'Started', cell: ({ startedAt }) => <TimeAgo time={startedAt} /> },
];

export function JobHistory() {
  const filters = useFilters(FILTERS);
  const { kind } = filters.values;
  const pager = usePager();
  const shown = useOpenJob();
  // A backup answers only when it is done, so its job has to be looked for meanwhile.
  const isStarting = useIsMutating() > 0;
  const query = useQuery(
    api.jobs.list.queryOptions(
      { kind: kind ?? undefined, cursor: pager.cursor, limit: 10 },
      {
        ...smoothly,
        refetchInterval: ({ state }) =>
          isStarting || state.data?.items.some(({ status }) => status === 'running')
            ? RUNNING_POLL_MS
            : IDLE_POLL_MS,
      },
    ),
  );
  return (
    <Section
      title="Jobs"
      actions={
        <FilterSelect
          label="Kind of job"
          allLabel="All jobs"
          options={JOB_KINDS}
          value={kind}
          onChange={(kind) => filters.set({ kind })}
        />
      }
    >
      <DataTable
        label="Jobs"
        query={query}
        columns={COLUMNS}
        rowId={({ id }) => id}
        onRowClick={shown.open}
        filters={filters}
        pager={pager}
        empty={{
          icon: History,
          title: 'No jobs yet',
          description: 'Every backup, drill, restore, import and erasure shows here, with its report.',
        }}
      />
      {shown.id && (
        <SidePanel wide title="Job report" onClose={shown.close}>
          <JobReport key={shown.id} id={shown.id} />
        </SidePanel>
      )}
    </Section>
  );
}
