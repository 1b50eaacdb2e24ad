'use client';

import { TenantParsers } from '@/components/parsers/tenant-parsers';

export default function TenantParsersPage() {
  return <TenantParsers />;
}
