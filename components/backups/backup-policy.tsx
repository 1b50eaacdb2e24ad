'use client';

import { useQuery } from '@tanstack/react-query';
import { api } from '@/components/console/api';
import { Card } from '@/components/ui/card';
import { DescriptionItem, DescriptionList } from '@/components/ui/description-list';
import { formatDuration, formatHours } from '@/components/ui/format';
import { TimeAgo } from '@/components/ui/time-ago';
import { counted } from '@/server/core/counted';
import type { BackupList } from './backup-table';

const schedule = (hours: number) => (hours > 0 ? `Every ${formatHours(hours)}` : 'Not scheduled');

function LastDrill() {
  const { data, error } = useQuery(api.jobs.list.queryOptions({ kind: 'drill', limit: 1 }));
  if (!data) return <span className="text-muted">{error ? 'Failed to load' : '…'}</span>;
  const [drill] = data.items;
  return (
    <>
      <TimeAgo time={drill?.startedAt} />
      {drill?.status === 'failed' && <span className="text-danger">, failed</span>}
      {drill?.kind === 'drill' && drill.result && `, restored in ${formatDuration(drill.result.restoreMs)}`}
    </>
  );
}

export function BackupPolicy(policy: BackupList) {
  return (
    <div className="grid gap-4 lg:grid-cols-2">
      <Card title="Target">
        <DescriptionList>
          <DescriptionItem label="Location" mono>
            {policy.location}
          </DescriptionItem>
          <DescriptionItem label="Encryption">
            {policy.isEncrypted ? 'On, with age' : 'Off. Set BULKHEAD_BACKUP_AGE_KEY to turn it on.'}
          </DescriptionItem>
          <DescriptionItem label="Journal">
            {policy.shipsJournal ? 'Follows to the target within seconds' : "On this server's disk only"}
          </DescriptionItem>
          <DescriptionItem label="Retention">
            Memories {counted(policy.keepDays.memory, 'day')}, knowledge base{' '}
            {counted(policy.keepDays.kb, 'day')}
          </DescriptionItem>
        </DescriptionList>
      </Card>
      <Card title="Schedule">
        <DescriptionList>
          <DescriptionItem label="Backups">{schedule(policy.everyHours)}</DescriptionItem>
          <DescriptionItem label="Last backup">
            <TimeAgo time={policy.lastBackupAt} />
          </DescriptionItem>
          <DescriptionItem label="Drills">{schedule(policy.drillEveryHours)}</DescriptionItem>
          <DescriptionItem label="Last drill">
            <LastDrill />
          </DescriptionItem>
        </DescriptionList>
      </Card>
    </div>
  );
}
