import type { Outputs } from '@/components/console/api';
import { Badge } from '@/components/ui/badge';
import { cn } from '@/components/ui/cn';

export type SpoofEvent = Outputs['spoofs']['list']['items'][number];
export type SpoofDetail = Outputs['spoofs']['get'];

export const FIELD_NOUNS: Record<SpoofEvent['field'], string> = {
  tenantId: 'tenant',
  repoSlug: 'repo',
  visibility: 'visibility',
  originAgentIdentity: 'identity',
};

export function OutcomeBadge({ outcome }: Pick<SpoofEvent, 'outcome'>) {
  return outcome === 'rejected' ? (
    <Badge tone="danger">Rejected</Badge>
  ) : (
    <Badge tone="accent">Overwritten</Badge>
  );
}

export function ReviewBadge({ reviewed }: Pick<SpoofEvent, 'reviewed'>) {
  return (
    <Badge dot tone={reviewed ? 'neutral' : 'warning'}>
      {reviewed ? 'Reviewed' : 'Open'}
    </Badge>
  );
}

/** The sender chose the claim, so it is set apart: its direction marks cannot reorder the text around it. */
export function Claim({ event, whole }: { event: SpoofEvent; whole?: boolean }) {
  const value = cn(
    'font-mono font-normal text-xs/5',
    whole ? 'wrap-anywhere whitespace-pre-wrap' : 'truncate',
  );
  return (
    <span
      className={cn(
        'grid grid-cols-[auto_minmax(0,1fr)] items-baseline',
        whole ? 'gap-x-6 gap-y-2' : 'gap-x-2',
      )}
    >
      <span className="font-normal text-muted text-xs">Claimed</span>{' '}
      <bdi dir="ltr" className={cn(value, 'text-danger')}>
        {event.claimed || '""'}
      </bdi>{' '}
      <span className="font-normal text-muted text-xs">True</span>{' '}
      <bdi dir="ltr" className={value}>
        {event.actual}
      </bdi>
    </span>
  );
}
