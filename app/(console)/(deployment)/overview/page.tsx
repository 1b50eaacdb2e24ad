'use client';

import { DeploymentOverview } from '@/components/overview/deployment-overview';

export default function OverviewPage() {
  return <DeploymentOverview />;
}
