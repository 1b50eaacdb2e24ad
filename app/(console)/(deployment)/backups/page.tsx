'use client';

import { Backups } from '@/components/backups/backups';

export default function BackupsPage() {
  return <Backups />;
}
