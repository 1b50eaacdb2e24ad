'use client';

import { AuditLog } from '@/components/audit/audit-log';
import { Needs, useTenant } from '@/components/console/tenant';

export default function TenantAuditPage() {
  return (
    <Needs permission="tenant:inspect">
      <AuditLog tenant={useTenant().slug} />
    </Needs>
  );
}
