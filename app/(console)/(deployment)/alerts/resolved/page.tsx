'use client';

import { ResolvedAlerts } from '@/components/alerts/resolved-alerts';

export default function ResolvedAlertsPage() {
  return <ResolvedAlerts />;
}
