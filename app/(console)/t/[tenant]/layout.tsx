'use client';

import { useParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { InTenant } from '@/components/console/tenant';
import { ErasureBanner } from '@/components/tenants/erasure';

export default function TenantLayout({ children }: { children: ReactNode }) {
  const { tenant } = useParams<{ tenant: string }>();
  // The key drops one tenant's rows before another's load.
  return (
    <InTenant key={tenant} slug={tenant}>
      <ErasureBanner />
      {children}
    </InTenant>
  );
}
