'use client';

import { useQueryState } from 'nuqs';
import { PageHeader } from '@/components/ui/page-header';
import { usePager } from '@/components/ui/pager';
import { SidePanel } from '@/components/ui/side-panel';
import { IndexingStatus } from './indexing-status';
import { PushReport } from './push-report';
import { PushTable } from './push-table';

export function PushHistory() {
  const [openId, setOpenId] = useQueryState('push', { history: 'push' });
  return (
    <>
      <PageHeader title="Pushes" description="Newest first. Open a push for its skipped files and errors." />
      <IndexingStatus />
      <PushTable pager={usePager()} onOpen={({ id }) => setOpenId(id)} />
      {openId && (
        <SidePanel title="Push report" onClose={() => setOpenId(null)}>
          <PushReport id={openId} />
        </SidePanel>
      )}
    </>
  );
}
