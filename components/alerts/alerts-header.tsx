'use client';

import { RefreshCw } from 'lucide-react';
import { client } from '@/components/console/api';
import { useUnlessOperator } from '@/components/console/session';
import { ActionButton } from '@/components/ui/action-button';
import { LinkTabs } from '@/components/ui/link-tabs';
import { PageHeader } from '@/components/ui/page-header';
import { RESYNC_PATH, useOpenAlerts } from './alert';

const OTHER_TABS = [
  { label: 'Resolved', href: '/alerts/resolved' },
  { label: 'Re-sync board', href: RESYNC_PATH },
  { label: 'Severities', href: '/alerts/severities' },
  { label: 'Webhooks', href: '/alerts/webhooks' },
];

export function AlertsHeader() {
  const openCount = useOpenAlerts().data?.items.length;
  return (
    <>
      <PageHeader
        title="Alerts"
        description="Bulkhead compares what it acknowledged with what it holds. What users delete is not a loss."
        actions={
          <ActionButton
            icon={RefreshCw}
            unavailable={useUnlessOperator()}
            action={() => client.alerts.check.query()}
            done="Checked the database, indexes and backups"
          >
            Check now
          </ActionButton>
        }
      />
      <LinkTabs
        label="Alert pages"
        tabs={[{ label: 'Open', href: '/alerts', count: openCount || undefined }, ...OTHER_TABS]}
      />
    </>
  );
}
