import { groupBy, sumBy } from 'es-toolkit';
import { Bell, Braces, HeartPulse, Hourglass, type LucideIcon, ShieldAlert } from 'lucide-react';
import { type Alert, gravestFirst, remedyFor } from '@/components/alerts/alert';
import type { Outputs } from '@/components/console/api';
import { tenantPath } from '@/components/console/navigation';
import type { Severity } from '@/server/core/alerts';
import { counted } from '@/server/core/counted';

export type Overview = Outputs['deployment']['overview'];

export interface DeploymentState {
  overview: Overview;
  health: Outputs['health'];
  alerts: Alert[];
}

export interface Concern {
  severity: Severity;
  icon: LucideIcon;
  title: string;
  detail: string;
  link?: { label: string; href: string };
}

type Finder = (state: DeploymentState) => Concern[];

const openAlerts: Finder = ({ alerts }) =>
  alerts.map((alert) => ({
    severity: alert.severity,
    icon: Bell,
    title: alert.tenantId ? `${alert.title} (${alert.tenantId})` : alert.title,
    detail: alert.detail,
    link: remedyFor(alert) ?? { label: 'Open alerts', href: '/alerts' },
  }));

const degradedHealth: Finder = ({ health }) =>
  health.status === 'healthy'
    ? []
    : [
        {
          severity: 'critical',
          icon: HeartPulse,
          title: 'Search is degraded',
          detail: `Pushes are stored and keyword search works. ${health.details.join(' ')}`,
        },
      ];

const pendingIn = ({ pending }: { pending: number }) => pending;

const stalledIndexing: Finder = ({ overview }) =>
  Object.entries(groupBy(overview.indexing.stalled, ({ tenantId }) => tenantId)).map(([slug, scopes]) => ({
    severity: 'warning',
    icon: Hourglass,
    title: `Indexing has stalled in ${slug}`,
    detail: `${counted(sumBy(scopes, pendingIn), 'chunk')} waiting. ${scopes[0]?.reason}`,
    link: { label: 'Open tenant', href: tenantPath(slug) },
  }));

const openSpoofs: Finder = ({
  overview: {
    openSpoofs: { count, more },
  },
}) =>
  count === 0
    ? []
    : [
        {
          severity: 'warning',
          icon: ShieldAlert,
          title: `${more ? 'More than ' : ''}${counted(count, 'spoof event')} to review`,
          detail: 'A sender claimed a stamp that is not its own. Nothing was stored under the false one.',
          link: { label: 'Review', href: '/spoofs?status=open' },
        },
      ];

const unreviewedParsers: Finder = ({ overview: { parsersAwaitingReview: count } }) =>
  count === 0
    ? []
    : [
        {
          severity: 'warning',
          icon: Braces,
          title: `${counted(count, 'parser awaits', 'parsers await')} review`,
          detail: 'A submitted parser does not run until an operator approves it.',
          link: { label: 'Review', href: '/parsers' },
        },
      ];

const FINDERS = [openAlerts, degradedHealth, stalledIndexing, openSpoofs, unreviewedParsers];

/** All that needs an operator now, the critical first. */
export const findConcerns = (state: DeploymentState) => gravestFirst(FINDERS.flatMap((find) => find(state)));
