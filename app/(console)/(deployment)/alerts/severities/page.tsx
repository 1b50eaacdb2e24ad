'use client';

import { SeverityRules } from '@/components/alerts/severity-rules';

export default function SeveritiesPage() {
  return <SeverityRules />;
}
