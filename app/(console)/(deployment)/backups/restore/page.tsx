'use client';

import { Restore } from '@/components/restore/restore';

export default function RestorePage() {
  return <Restore />;
}
