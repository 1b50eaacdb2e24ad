'use client';

import { Join } from '@/components/auth/join';

export default function JoinPage() {
  return <Join />;
}
