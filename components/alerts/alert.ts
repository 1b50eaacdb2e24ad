import { useQuery, useQueryClient } from '@tanstack/react-query';
import { useEffect } from 'react';
import { api, type Outputs } from '@/components/console/api';
import { restorePath } from '@/components/console/navigation';
import { SEVERITIES, type Severity } from '@/server/core/alerts';

export type Alert = Outputs['alerts']['list']['items'][number];

export const LIVE = { refetchInterval: 3000 };

export const RESYNC_PATH = '/alerts/resync';

export const SEVERITY_LOOKS = {
  critical: { tone: 'danger', word: 'Critical' },
  warning: { tone: 'warning', word: 'Warning' },
  info: { tone: 'accent', word: 'Info' },
} as const;

export const SEVERITY_OPTIONS = SEVERITIES.map((value) => ({ value, label: SEVERITY_LOOKS[value].word }));

export const gravestFirst = <Item extends { severity: Severity }>(items: readonly Item[]) =>
  items.toSorted((a, b) => SEVERITIES.indexOf(b.severity) - SEVERITIES.indexOf(a.severity));

/** How many alerts are open, and the tone of the gravest. */
export function tallyAlerts(open: Record<Severity, number>) {
  const gravest = SEVERITIES.findLast((severity) => open[severity] > 0);
  return {
    count: open.info + open.warning + open.critical,
    gravest,
    tone: gravest && SEVERITY_LOOKS[gravest].tone,
  };
}

/** As many as one page can hold, so that a grave alert is not pushed out by newer, lesser ones. */
export function useOpenAlerts(cursor?: string) {
  const queryClient = useQueryClient();
  const query = useQuery(api.alerts.list.queryOptions({ status: 'open', cursor, limit: 200 }, LIVE));
  const ids = query.data?.items.map(({ id }) => id).join();
  // The counts in the navigation and the tiles are polled less often, and must not contradict this list.
  useEffect(() => {
    if (ids !== undefined) void queryClient.invalidateQueries(api.deployment.overview.queryFilter());
  }, [ids, queryClient]);
  return query;
}

/** Where an alert's cause is put right. */
export function remedyFor({ rule, tenantId }: Alert) {
  switch (rule) {
    case 'rows-lost:memory':
      return { label: 'Restore memories', href: restorePath(tenantId ?? '', 'memory') };
    case 'rows-lost:kb':
      return { label: 'Open the re-sync board', href: RESYNC_PATH };
    case 'spoof-burst':
      return {
        label: 'Review',
        href: `/spoofs?${new URLSearchParams({ status: 'open', tenant: tenantId ?? '' })}`,
      };
    case 'parser-paused':
      return { label: 'Open parsers', href: '/parsers' };
    case 'files-lost':
    case 'backup-failed':
    case 'backup-old':
    case 'shipping-failed':
    case 'drill-failed':
      return { label: 'Open backups', href: '/backups' };
    default:
      return undefined;
  }
}
