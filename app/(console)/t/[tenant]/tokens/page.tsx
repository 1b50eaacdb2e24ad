'use client';

import { Needs } from '@/components/console/tenant';
import { TenantTokens } from '@/components/tokens/tenant-tokens';

export default function TokensPage() {
  return (
    <Needs permission="tenant:inspect">
      <TenantTokens />
    </Needs>
  );
}
