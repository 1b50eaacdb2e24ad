import type { Outputs } from '@/components/console/api';
import { Badge } from '@/components/ui/badge';
import { Callout } from '@/components/ui/callout';
import type { Column } from '@/components/ui/data-table';
import { DescriptionItem, DescriptionList } from '@/components/ui/description-list';
import { ShortId } from '@/components/ui/short-id';
import { TimeAgo } from '@/components/ui/time-ago';
import type { Tone } from '@/components/ui/tone';
import type { ParserStatus } from '@/server/core/parser-package';

export type Parser = Outputs['parsers']['list']['items'][number];
export type Review = Outputs['parsers']['get'];

export const STATUSES: Record<ParserStatus, { label: string; tone: Tone }> = {
  pending: { label: 'Awaiting review', tone: 'accent' },
  approved: { label: 'Approved', tone: 'success' },
  rejected: { label: 'Rejected', tone: 'danger' },
  revoked: { label: 'Revoked', tone: 'danger' },
  disabled: { label: 'Disabled', tone: 'warning' },
  superseded: { label: 'Superseded', tone: 'neutral' },
  withdrawn: { label: 'Withdrawn', tone: 'neutral' },
};

const ORIGINS: Record<Parser['origin'], string> = {
  installed: 'Installed by an operator',
  signed: 'Signed by a publisher',
  submitted: 'Submitted by the tenant',
};

export const titleOf = ({ parserId, version }: { parserId: string; version: string }) =>
  `${parserId} ${version}`;

export function StatusBadge({ parser: { status, pauses } }: { parser: Parser }) {
  const { label, tone } =
    pauses.length > 0 ? ({ label: 'Paused', tone: 'warning' } as const) : STATUSES[status];
  return (
    <Badge dot tone={tone}>
      {label}
    </Badge>
  );
}

/** `between` goes after the name. */
export const parserColumns = (between: Column<Parser>): Column<Parser>[] => [
  {
    header: 'Parser',
    cell: ({ parserId, version }) => (
      <span className="wrap-anywhere font-mono text-xs">
        <span className="font-medium">{parserId}</span> <span className="text-muted">{version}</span>
      </span>
    ),
  },
  between,
  { header: 'Origin', hideBelow: 'md', cell: ({ origin }) => ORIGINS[origin] },
  { header: 'Added', hideBelow: 'lg', cell: ({ createdAt }) => <TimeAgo time={createdAt} /> },
  { header: 'Status', cell: (parser) => <StatusBadge parser={parser} /> },
];

/** Why it does not run, where someone or something has said why. */
export function StatusNotices({ parser: { status, reason, pauses } }: { parser: Parser }) {
  return (
    <>
      {reason && (
        <Callout tone={STATUSES[status].tone} title={STATUSES[status].label}>
          {reason}
        </Callout>
      )}
      {pauses.map(({ tenantId, cause }) => (
        <Callout key={tenantId} tone="warning" title={`Paused for ${tenantId}`}>
          {cause}. Its files keep their old chunks until an operator resumes it or a new version is approved.
        </Callout>
      ))}
    </>
  );
}

export function ParserFacts({ parser, keyName }: { parser: Parser; keyName?: string | null }) {
  const { tenantId, origin, submitterName, createdAt, decidedBy, decidedAt, patterns, digest, keyId } =
    parser;
  return (
    <DescriptionList>
      <DescriptionItem label="For">{tenantId ?? 'Every tenant'}</DescriptionItem>
      <DescriptionItem label="Origin">{ORIGINS[origin]}</DescriptionItem>
      <DescriptionItem label="Submitter">
        {submitterName}, <TimeAgo time={createdAt} />
      </DescriptionItem>
      {decidedBy && (
        <DescriptionItem label="Last decision">
          {decidedBy}, <TimeAgo time={decidedAt} />
        </DescriptionItem>
      )}
      <DescriptionItem label="File patterns" mono={patterns.length > 0}>
        {patterns.join(', ') || 'None: it takes only files that name it'}
      </DescriptionItem>
      <DescriptionItem label="Digest" mono>
        {digest}
      </DescriptionItem>
      <DescriptionItem label="Signature">
        {keyId ? (
          <>
            {keyName === null ? 'By a key that is no longer trusted' : (keyName ?? 'Key')}{' '}
            <ShortId id={keyId} label="key ID" />
          </>
        ) : (
          'Not signed'
        )}
      </DescriptionItem>
    </DescriptionList>
  );
}
