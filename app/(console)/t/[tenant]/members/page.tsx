'use client';

import { Needs } from '@/components/console/tenant';
import { TenantMembers } from '@/components/members/tenant-members';

export default function MembersPage() {
  return (
    <Needs permission="tenant:inspect">
      <TenantMembers />
    </Needs>
  );
}
