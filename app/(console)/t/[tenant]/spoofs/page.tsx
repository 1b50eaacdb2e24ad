'use client';

import { Needs, useTenant } from '@/components/console/tenant';
import { SpoofLog } from '@/components/spoofs/spoof-log';

export default function TenantSpoofsPage() {
  return (
    <Needs permission="tenant:inspect">
      <SpoofLog tenant={useTenant().slug} />
    </Needs>
  );
}
