import { Building2, Database, HeartPulse, Layers, ShieldAlert } from 'lucide-react';
import { formatBytes, formatCount, formatNumber } from '@/components/ui/format';
import { StatGrid, StatTile } from '@/components/ui/stat-tile';
import type { DeploymentState } from './concerns';

export function Tiles({ overview, health }: DeploymentState) {
  const { tenants, content, indexing, openSpoofs, defaults } = overview;
  const isStalled = indexing.stalled.length > 0;
  const indexingState = indexing.pending > 0 ? 'Chunks being indexed' : 'Up to date';
  return (
    <StatGrid>
      <StatTile
        label="Tenants"
        icon={Building2}
        href="/tenants"
        value={tenants.active + tenants.suspended}
        detail={tenants.suspended > 0 ? `${formatNumber(tenants.suspended)} suspended` : 'None suspended'}
        tone={tenants.suspended > 0 ? 'warning' : 'neutral'}
      />
      <StatTile
        label="Chunks"
        icon={Database}
        value={content.chunks}
        detail={`${formatBytes(content.bytes)} in ${formatCount(content.repos, 'repo')}`}
      />
      <StatTile
        label="Index backlog"
        icon={Layers}
        value={indexing.pending}
        detail={isStalled ? 'Stalled' : indexingState}
        tone={isStalled ? 'warning' : 'neutral'}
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
  );
}
