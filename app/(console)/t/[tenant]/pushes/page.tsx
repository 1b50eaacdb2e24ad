'use client';

import { Needs } from '@/components/console/tenant';
import { PushHistory } from '@/components/pushes/push-history';

export default function PushesPage() {
  return (
    <Needs permission="kb:progress">
      <PushHistory />
    </Needs>
  );
}
