'use client';

import { Recovery } from '@/components/recovery/recovery';

export default function RecoverPage() {
  return <Recovery />;
}
