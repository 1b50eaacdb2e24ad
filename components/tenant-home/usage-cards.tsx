'use client';

import type { Outputs } from '@/components/console/api';
import { tenantPath } from '@/components/console/navigation';
import { useTenant } from '@/components/console/tenant';
import { SPOOF_MODE_LABELS } from '@/components/tenants/tenant';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { formatBytes } from '@/components/ui/format';
import { Link } from '@/components/ui/link';
import { UsageMeter } from '@/components/ui/meter';
import type { SpoofMode } from '@/server/core/access';
import { counted } from '@/server/core/counted';

export type Usage = Outputs['tenants']['usage'];

export function QuotaCard({ usage, maxChunks, maxBytes, maxMemories, requests }: Usage) {
  return (
    <Card
      title="Usage"
      description={`${counted(usage.files, 'file')} in ${counted(usage.repos, 'repo')}, private ones included. An operator sets the quotas.`}
    >
      <div className="grid gap-x-8 gap-y-4 sm:grid-cols-2 xl:grid-cols-4">
        <UsageMeter label="Chunks" used={usage.chunks} limit={maxChunks} />
        <UsageMeter label="Storage" used={usage.bytes} limit={maxBytes} format={formatBytes} />
        <UsageMeter label="Memories" used={usage.memories} limit={maxMemories} />
        <UsageMeter label="Requests/min" {...requests} />
      </div>
    </Card>
  );
}

const SPOOF_EFFECTS: Record<SpoofMode, string> = {
  overwrite: 'A push with a false claim is stored under the true stamp, and its sender is warned.',
  reject: 'A push with a false claim is refused whole.',
};

export function SpoofModeCard() {
  const { slug, spoofMode, effectiveSpoofMode } = useTenant();
  return (
    <Card
      title="Spoof mode"
      description={spoofMode ? 'Set for this tenant.' : "Follows the deployment's default."}
      actions={<Badge tone="accent">{SPOOF_MODE_LABELS[effectiveSpoofMode]}</Badge>}
    >
      <p className="text-muted">
        {SPOOF_EFFECTS[effectiveSpoofMode]} Every such claim is recorded in the{' '}
        <Link href={tenantPath(slug, '/spoofs')} className="link">
          spoof log
        </Link>
        .
      </p>
    </Card>
  );
}
