import { Badge } from '@/components/ui/badge';
import type { Severity } from '@/server/core/alerts';
import { SEVERITY_LOOKS } from './alert';

export function SeverityBadge({ severity }: { severity: Severity }) {
  const { tone, word } = SEVERITY_LOOKS[severity];
  return <Badge tone={tone}>{word}</Badge>;
}
