'use client';

import { Needs } from '@/components/console/tenant';
import { TenantSearch } from '@/components/search/tenant-search';

export default function SearchPage() {
  return (
    <Needs permission="kb:read">
      <TenantSearch />
    </Needs>
  );
}
