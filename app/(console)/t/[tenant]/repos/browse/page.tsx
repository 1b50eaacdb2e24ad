'use client';

import { Needs } from '@/components/console/tenant';
import { RepoBrowser } from '@/components/repos/repo-browser';

export default function BrowsePage() {
  return (
    <Needs permission="kb:read">
      <RepoBrowser />
    </Needs>
  );
}
