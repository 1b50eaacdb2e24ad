'use client';

import { SetUp } from '@/components/auth/set-up';

export default function SetUpPage() {
  return <SetUp />;
}
