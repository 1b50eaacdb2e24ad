'use client';

import { OpenAlerts } from '@/components/alerts/open-alerts';

export default function AlertsPage() {
  return <OpenAlerts />;
}
