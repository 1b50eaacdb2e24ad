'use client';

import { Webhooks } from '@/components/alerts/webhooks';

export default function WebhooksPage() {
  return <Webhooks />;
}
