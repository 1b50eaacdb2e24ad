'use client';

import { ResyncBoard } from '@/components/alerts/resync-board';

export default function ResyncPage() {
  return <ResyncBoard />;
}
