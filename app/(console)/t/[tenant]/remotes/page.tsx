'use client';

import { Needs } from '@/components/console/tenant';
import { TenantRemotes } from '@/components/remotes/tenant-remotes';

export default function RemotesPage() {
  return (
    <Needs permission="tenant:inspect">
      <TenantRemotes />
    </Needs>
  );
}
