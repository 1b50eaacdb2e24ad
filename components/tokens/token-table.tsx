'use client';

import { Ban, KeyRound, RefreshCw } from 'lucide-react';
import { useState } from 'react';
import { Badge } from '@/components/ui/badge';
import { type Column, DataTable } from '@/components/ui/data-table';
import type { EmptyStateProps } from '@/components/ui/empty-state';
import type { PagerState } from '@/components/ui/pager';
import type { Query } from '@/components/ui/query-state';
import { TimeAgo } from '@/components/ui/time-ago';
import type { Tone } from '@/components/ui/tone';
import { type RevokeToken, RevokeTokenDialog } from './revoke-token-dialog';
import { type RotateToken, RotateTokenDialog } from './rotate-token-dialog';
import { nameOf, stateOf, type Token, type TokenState } from './token';

const STATES: Record<TokenState, { tone: Tone; word: string }> = {
  active: { tone: 'success', word: 'Active' },
  expiring: { tone: 'warning', word: 'Expires soon' },
  expired: { tone: 'neutral', word: 'Expired' },
  revoked: { tone: 'danger', word: 'Revoked' },
};

function StateBadge({ token }: { token: Token }) {
  const { tone, word } = STATES[stateOf(token)];
  return (
    <Badge tone={tone} dot>
      {word}
    </Badge>
  );
}

function Scopes({ token }: { token: Token }) {
  return (
    <span className="flex flex-wrap gap-1">
      {token.tenantId === null && <Badge tone="accent">Deployment role</Badge>}
      {token.scopes.map((scope) => (
        <Badge key={scope}>{scope}</Badge>
      ))}
      {token.visibility === 'private' && <Badge tone="accent">Private only</Badge>}
    </span>
  );
}

const Prefix = ({ token }: { token: Token }) => <span className="font-mono text-xs">{token.prefix}…</span>;

const HOLDER_COLUMNS: Record<'identity' | 'tenant', Column<Token>> = {
  identity: {
    header: 'Acts as',
    cell: (token) => (
      <>
        <span className="font-medium">{token.identity.name}</span>
        <span className="block text-muted text-xs">
          {token.identity.kind} · <Prefix token={token} />
        </span>
      </>
    ),
  },
  tenant: {
    header: 'Tenant',
    cell: (token) => (
      <>
        <span className="font-medium">{token.tenantId ?? 'Whole deployment'}</span>
        <span className="block text-muted">
          <Prefix token={token} />
        </span>
      </>
    ),
  },
};

const COLUMNS: Column<Token>[] = [
  { header: 'State', cell: (token) => <StateBadge token={token} /> },
  { header: 'Scopes', hideBelow: 'md', cell: (token) => <Scopes token={token} /> },
  {
    header: 'Repos',
    hideBelow: 'lg',
    cell: ({ tenantId, repos }) =>
      repos ? <span className="font-mono text-xs">{repos.join(', ')}</span> : tenantId && 'All',
  },
  {
    header: 'Expires',
    hideBelow: 'sm',
    cell: ({ revokedAt, expiresAt }) => (revokedAt ? null : <TimeAgo time={expiresAt} />),
  },
  { header: 'Last used', cell: ({ lastUsedAt }) => <TimeAgo time={lastUsedAt} /> },
];

interface TokenTableProps {
  label?: string;
  query: Query<{ items: Token[]; nextCursor: string | null }>;
  pager: PagerState;
  empty: EmptyStateProps;
  /** The first column. One person's own tokens differ by tenant, not by identity. */
  namedBy?: keyof typeof HOLDER_COLUMNS;
  /** Leave out where tokens cannot be rotated at all. */
  rotate?: RotateToken;
  revoke: RevokeToken;
  /** Why the user can change none of these tokens. */
  unavailable?: string;
  unlessRotatable?: (token: Token) => string | undefined;
}

export function TokenTable(props: TokenTableProps) {
  const { label = 'Tokens', query, pager, empty, namedBy = 'identity', rotate, revoke } = props;
  const [rotating, setRotating] = useState<Token>();
  const [revoking, setRevoking] = useState<Token>();

  function menuOf(token: Token) {
    const unavailable = props.unavailable ?? (token.revokedAt ? 'This token is revoked.' : undefined);
    const rotation = {
      label: 'Rotate',
      icon: RefreshCw,
      unavailable: unavailable ?? props.unlessRotatable?.(token),
      onSelect: () => setRotating(token),
    };
    const revocation = {
      label: 'Revoke',
      icon: Ban,
      danger: true,
      unavailable,
      onSelect: () => setRevoking(token),
    };
    return { name: nameOf(token), actions: rotate ? [rotation, revocation] : [revocation] };
  }

  return (
    <>
      <DataTable
        label={label}
        query={query}
        pager={pager}
        columns={[HOLDER_COLUMNS[namedBy], ...COLUMNS]}
        rowId={({ id }) => id}
        rowMenu={menuOf}
        empty={{ icon: KeyRound, ...empty }}
      />
      {rotating && rotate && (
        <RotateTokenDialog token={rotating} rotate={rotate} onClose={() => setRotating(undefined)} />
      )}
      {revoking && (
        <RevokeTokenDialog token={revoking} revoke={revoke} onClose={() => setRevoking(undefined)} />
      )}
    </>
  );
}
