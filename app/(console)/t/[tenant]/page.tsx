'use client';

import { useTenant } from '@/components/console/tenant';
import { PageHeader } from '@/components/ui/page-header';

export default function TenantHomePage() {
  return <PageHeader title={useTenant().name} />;
}
