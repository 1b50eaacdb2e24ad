'use client';

import { ActionDialog } from '@/components/ui/action-dialog';
import { formatRelative } from '@/components/ui/format';
import { nameOf, type Token } from './token';

export type RevokeToken = (input: { id: string }) => Promise<unknown>;

interface RevokeTokenDialogProps {
  token: Token;
  revoke: RevokeToken;
  onClose: () => void;
}

export function RevokeTokenDialog({ token, revoke, onClose }: RevokeTokenDialogProps) {
  return (
    <ActionDialog
      title={`Revoke the token of ${nameOf(token)}?`}
      confirmLabel="Revoke token"
      action={() => revoke({ id: token.id })}
      done="Token revoked"
      onClose={onClose}
    >
      <p>It is refused from the next request on, and cannot be brought back. What it pushed stays.</p>
      <p>
        {token.lastUsedAt ? `It was last used ${formatRelative(token.lastUsedAt)}.` : 'It was never used.'}
      </p>
    </ActionDialog>
  );
}
