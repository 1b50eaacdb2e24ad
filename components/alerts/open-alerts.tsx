'use client';

import { CircleCheck } from 'lucide-react';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { Pager, usePager } from '@/components/ui/pager';
import { QueryState } from '@/components/ui/query-state';
import { gravestFirst, useOpenAlerts } from './alert';
import { AlertCard } from './alert-card';

export function OpenAlerts() {
  const pager = usePager();
  return (
    <QueryState query={useOpenAlerts(pager.cursor)}>
      {({ items, nextCursor }) => (
        <>
          {items.length === 0 ? (
            <Card>
              <EmptyState
                icon={CircleCheck}
                tone="success"
                title="No open alerts"
                description="Lost data, failed backups, stalled indexing, spoof bursts and a full disk would show here."
              />
            </Card>
          ) : (
            <ul aria-label="Open alerts" className="flex flex-col gap-3">
              {gravestFirst(items).map((alert) => (
                <AlertCard key={alert.id} alert={alert} />
              ))}
            </ul>
          )}
          <Pager pager={pager} nextCursor={nextCursor} />
        </>
      )}
    </QueryState>
  );
}
