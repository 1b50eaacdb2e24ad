'use client';

import { SpoofLog } from '@/components/spoofs/spoof-log';

export default function SpoofsPage() {
  return <SpoofLog />;
}
