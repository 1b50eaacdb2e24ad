'use client';

import { ConnectGuide } from '@/components/connect/connect-guide';
import { Needs } from '@/components/console/tenant';

export default function ConnectPage() {
  return (
    <Needs permission="tenant:view">
      <ConnectGuide />
    </Needs>
  );
}
