'use client';

import { IsolationCheck } from '@/components/overview/isolation-check';

export default function IsolationPage() {
  return <IsolationCheck />;
}
