'use client';

import { useQuery } from '@tanstack/react-query';
import { Check } from 'lucide-react';
import { useState } from 'react';
import { api } from '@/components/console/api';
import { tenantPath } from '@/components/console/navigation';
import { useUnlessOperator } from '@/components/console/session';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { DescriptionItem, DescriptionList } from '@/components/ui/description-list';
import { formatDateTime, formatNumber } from '@/components/ui/format';
import { Link } from '@/components/ui/link';
import { QueryState } from '@/components/ui/query-state';
import { ShortId } from '@/components/ui/short-id';
import { SidePanel } from '@/components/ui/side-panel';
import { TimeAgo } from '@/components/ui/time-ago';
import { Responses } from './responses';
import { ReviewDialog } from './review-dialog';
import { Claim, FIELD_NOUNS, OutcomeBadge, ReviewBadge, type SpoofDetail } from './spoof-event';

const OUTCOMES = {
  overwritten: 'The content was stored under the true stamp, and the sender was warned.',
  rejected: 'The content was refused.',
};

interface SpoofPanelProps {
  id: string;
  tenant?: string;
  onClose: () => void;
}

export function SpoofPanel({ id, tenant, onClose }: SpoofPanelProps) {
  const query = useQuery(
    tenant ? api.tenantSpoofs.get.queryOptions({ tenant, id }) : api.spoofs.get.queryOptions({ id }),
  );
  const event = query.data;
  const [reviewing, setReviewing] = useState(false);
  const unavailable = useUnlessOperator() ?? (event?.reviewed ? 'This event is reviewed.' : undefined);

  return (
    <SidePanel
      title="Spoof event"
      description={event && `A false ${FIELD_NOUNS[event.field]} was claimed. ${OUTCOMES[event.outcome]}`}
      onClose={onClose}
      footer={
        event && (
          <Button variant="primary" icon={Check} unavailable={unavailable} onClick={() => setReviewing(true)}>
            Mark reviewed
          </Button>
        )
      }
    >
      <QueryState query={query}>
        {(loaded) => (
          <>
            <div className="rounded-lg border bg-canvas px-3 py-2.5">
              <Claim event={loaded} whole />
            </div>
            <Review event={loaded} />
            <Facts event={loaded} />
            <Responses event={loaded} />
          </>
        )}
      </QueryState>
      {reviewing && <ReviewDialog ids={[id]} onClose={() => setReviewing(false)} />}
    </SidePanel>
  );
}

function Review({ event: { reviewed, reviewedAt, reviewedBy, note } }: { event: SpoofDetail }) {
  if (!reviewedAt) return null;
  return (
    <Callout
      tone={reviewed ? 'success' : 'warning'}
      title={`${reviewed ? 'Reviewed' : 'Repeated since its review'} by ${reviewedBy}`}
    >
      {note && <p className="whitespace-pre-wrap">{note}</p>}
      <p className="text-muted text-xs">{formatDateTime(reviewedAt)}</p>
    </Callout>
  );
}

function Facts({ event }: { event: SpoofDetail }) {
  const { token } = event;
  return (
    <DescriptionList>
      <DescriptionItem label="Status">
        <span className="flex gap-1">
          <ReviewBadge reviewed={event.reviewed} />
          <OutcomeBadge outcome={event.outcome} />
        </span>
      </DescriptionItem>
      <DescriptionItem label="Field" mono>
        {event.field}
      </DescriptionItem>
      <DescriptionItem label="Tenant" mono>
        <Link href={tenantPath(event.tenantId)} className="link">
          {event.tenantId}
        </Link>
      </DescriptionItem>
      <DescriptionItem label="Sender">{event.identityName}</DescriptionItem>
      <DescriptionItem label="Token">
        {token && (
          <>
            <span className="font-mono text-xs">{token.prefix}…</span>{' '}
            {token.revokedAt && <Badge tone="danger">Revoked</Badge>}
          </>
        )}
      </DescriptionItem>
      <DescriptionItem label="Source address" mono>
        {event.address}
      </DescriptionItem>
      <DescriptionItem label="Count">{formatNumber(event.count)}</DescriptionItem>
      <DescriptionItem label="First seen">
        <TimeAgo time={event.firstAt} />
      </DescriptionItem>
      <DescriptionItem label="Last seen">
        <TimeAgo time={event.lastAt} />
      </DescriptionItem>
      <DescriptionItem label="Last request">
        <ShortId id={event.requestId} label="request ID" />
      </DescriptionItem>
    </DescriptionList>
  );
}
