'use client';

import type { ReactNode } from 'react';
import { NoAccess } from '@/components/console/dead-end';
import { useMe } from '@/components/console/session';

export default function DeploymentLayout({ children }: { children: ReactNode }) {
  return useMe().deploymentRole ? children : <NoAccess>It is for operators and auditors.</NoAccess>;
}
