'use client';

import { TenantHome } from '@/components/tenant-home/tenant-home';

export default function TenantHomePage() {
  return <TenantHome />;
}
