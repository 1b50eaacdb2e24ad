'use client';

import { useQuery } from '@tanstack/react-query';
import { partition } from 'es-toolkit';
import { api, type Outputs, pollInterval } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { Revision } from '@/components/repos/revision';
import { DescriptionItem, DescriptionList } from '@/components/ui/description-list';
import { formatNumber } from '@/components/ui/format';
import { QueryState } from '@/components/ui/query-state';
import { ShortId } from '@/components/ui/short-id';
import { TimeTaken } from '@/components/ui/time-ago';
import { counted } from '@/server/core/counted';
import { NoticeList } from './notice-list';
import { isUnderWay, repoNameOf } from './push';
import { PushStatus } from './push-status';

type Report = Outputs['pushes']['get'];

function Facts({ push }: { push: Report }) {
  return (
    <DescriptionList>
      <DescriptionItem label="Status">
        <PushStatus push={push} />
      </DescriptionItem>
      <DescriptionItem label="Repo" mono>
        {repoNameOf(push)}
      </DescriptionItem>
      <DescriptionItem label="Visibility">{push.visibility}</DescriptionItem>
      <DescriptionItem label="Files">
        {formatNumber(push.totalFiles)} sent, {formatNumber(push.changedFiles)} changed
      </DescriptionItem>
      <DescriptionItem label="Chunks">
        {formatNumber(push.ingested)} stored, {formatNumber(push.deleted)} deleted
        {push.skippedOversized > 0 && `, ${formatNumber(push.skippedOversized)} too large`}
      </DescriptionItem>
      <DescriptionItem label="By">{push.actorName}</DescriptionItem>
      <DescriptionItem label="Started">
        <TimeTaken from={push.startedAt} to={push.completedAt} />
      </DescriptionItem>
      <DescriptionItem label="Revision">
        {push.headRevision && <Revision revision={push.headRevision} />}
      </DescriptionItem>
      <DescriptionItem label="ID">
        <ShortId id={push.id} label="push ID" />
      </DescriptionItem>
    </DescriptionList>
  );
}

function Notices({ push: { errors, errorCount, warnings, warningCount } }: { push: Report }) {
  const [skips, others] = partition(warnings, ({ code }) => code === 'KB_FILE_SKIPPED');
  const unlisted = errorCount - errors.length;
  return (
    <>
      <NoticeList
        title="Errors"
        tone="danger"
        notices={errors}
        description={
          unlisted > 0 ? `The history did not keep ${counted(unlisted, 'more error')}.` : undefined
        }
      />
      <NoticeList title="Skipped files" tone="neutral" notices={skips.map(({ message }) => ({ message }))} />
      <NoticeList title="Warnings" tone="warning" notices={others} />
      {warningCount > warnings.length && (
        <p className="text-muted">
          The history keeps the first {formatNumber(warnings.length)} of {formatNumber(warningCount)} skipped
          files and warnings.
        </p>
      )}
    </>
  );
}

/** All that is known of one push, kept up to date while it is under way. */
export function PushReport({ id }: { id: string }) {
  const { slug: tenant } = useTenant();
  const query = useQuery(
    api.pushes.get.queryOptions(
      { tenant, id },
      { refetchInterval: ({ state }) => (state.data && isUnderWay(state.data) ? pollInterval(true) : false) },
    ),
  );
  return (
    <QueryState query={query}>
      {(push) => (
        <>
          <Facts push={push} />
          <Notices push={push} />
        </>
      )}
    </QueryState>
  );
}
