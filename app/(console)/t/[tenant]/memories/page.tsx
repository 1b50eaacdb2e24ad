'use client';

import { Needs } from '@/components/console/tenant';
import { TenantMemories } from '@/components/memories/tenant-memories';

export default function MemoriesPage() {
  return (
    <Needs permission="memory:read">
      <TenantMemories />
    </Needs>
  );
}
