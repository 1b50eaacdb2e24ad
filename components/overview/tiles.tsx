import {
  Bell,
  Brain,
  Building2,
  Database,
  DatabaseBackup,
  HeartPulse,
  Layers,
  ShieldAlert,
} from 'lucide-react';
import { tallyAlerts } from '@/components/alerts/alert';
import { formatBytes, formatDateTime, formatNumber, formatRelative } from '@/components/ui/format';
import { StatGrid, StatTile } from '@/components/ui/stat-tile';
import { counted } from '@/server/core/counted';
import type { DeploymentState } from './concerns';

export function Tiles({ overview, health }: Omit<DeploymentState, 'alerts'>) {
  const { tenants, content, indexing, openSpoofs, defaults, openAlerts, lastBackupAt } = overview;
  const { count, gravest, tone } = tallyAlerts(openAlerts);
  const isStalled = indexing.stalled.length > 0;
  const indexingState = indexing.pending > 0 ? 'Chunks being indexed' : 'Up to date';
  return (
    <div className="flex flex-col gap-3">
      <StatGrid>
        <StatTile
          label="Tenants"
          icon={Building2}
          href="/tenants"
          value={tenants.active + tenants.suspended}
          detail={tenants.suspended > 0 ? `${formatNumber(tenants.suspended)} suspended` : 'None suspended'}
          tone={tenants.suspended > 0 ? 'warning' : 'neutral'}
        />
        <StatTile label="Memories" icon={Brain} value={content.memories} detail="Across all tenants" />
        <StatTile
          label="Chunks"
          icon={Database}
          value={content.chunks}
          detail={`${formatBytes(content.bytes)} in ${counted(content.repos, 'repo')}`}
        />
        <StatTile
          label="Index backlog"
          icon={Layers}
          value={indexing.pending}
          detail={isStalled ? 'Stalled' : indexingState}
          tone={isStalled ? 'warning' : 'neutral'}
        />
      </StatGrid>
      <StatGrid>
        <StatTile
          label="Open alerts"
          icon={Bell}
          href="/alerts"
          value={count}
          detail={gravest ? `${formatNumber(openAlerts[gravest])} ${gravest}` : 'All clear'}
          tone={tone}
        />
        <StatTile
          label="Last backup"
          icon={DatabaseBackup}
          href="/backups"
          value={lastBackupAt ? formatRelative(lastBackupAt) : 'Never'}
          detail={lastBackupAt ? formatDateTime(lastBackupAt) : 'No backup has been taken'}
          tone={lastBackupAt ? 'neutral' : 'warning'}
        />
        <StatTile
          label="Open spoofs"
          icon={ShieldAlert}
          href="/spoofs?status=open"
          value={`${formatNumber(openSpoofs.count)}${openSpoofs.more ? '+' : ''}`}
          detail={`Default mode: ${defaults.spoofMode}`}
        />
        <StatTile
          label="Server"
          icon={HeartPulse}
          value={health.status === 'healthy' ? 'Healthy' : 'Degraded'}
          detail={`Version ${health.version}`}
        />
      </StatGrid>
    </div>
  );
}
