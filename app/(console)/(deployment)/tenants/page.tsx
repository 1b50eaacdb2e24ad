'use client';

import { TenantRegistry } from '@/components/tenants/tenant-registry';

export default function TenantsPage() {
  return <TenantRegistry />;
}
