'use client';

import { useQuery, useQueryClient } from '@tanstack/react-query';
import { useEffect } from 'react';
import { api } from '@/components/console/api';
import { Callout } from '@/components/ui/callout';
import { DescriptionItem, DescriptionList } from '@/components/ui/description-list';
import { QueryState } from '@/components/ui/query-state';
import { TimeTaken } from '@/components/ui/time-ago';
import { jobSubject, jobTitle, RUNNING_POLL_MS } from './job';
import { JobResult } from './job-result';
import { JobStatus } from './job-status';

/** All that is known of one job, kept up to date while it runs. */
export function JobReport({ id }: { id: string }) {
  const queryClient = useQueryClient();
  const query = useQuery(
    api.jobs.get.queryOptions(
      { id },
      { refetchInterval: ({ state }) => state.data?.status === 'running' && RUNNING_POLL_MS },
    ),
  );
  const finishedAt = query.data?.finishedAt;
  // A job makes its changes after the call that started it has answered.
  useEffect(() => {
    if (finishedAt) void queryClient.invalidateQueries();
  }, [finishedAt, queryClient]);

  return (
    <QueryState query={query}>
      {(job) => (
        <div className="flex flex-col gap-4">
          <DescriptionList>
            <DescriptionItem label="Job">{jobTitle(job)}</DescriptionItem>
            <DescriptionItem label="Covers">{jobSubject(job)}</DescriptionItem>
            <DescriptionItem label="Status">
              <div role="status">
                <JobStatus job={job} />
              </div>
            </DescriptionItem>
            <DescriptionItem label="By">{job.actorName}</DescriptionItem>
            <DescriptionItem label="Started">
              <TimeTaken from={job.startedAt} to={job.finishedAt} />
            </DescriptionItem>
          </DescriptionList>
          {job.error && (
            <Callout tone="danger" role="alert">
              {job.error}
            </Callout>
          )}
          {job.status !== 'running' && <JobResult job={job} />}
        </div>
      )}
    </QueryState>
  );
}
