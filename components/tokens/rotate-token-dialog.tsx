'use client';

import { useMutation } from '@tanstack/react-query';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { SelectField } from '@/components/ui/fields';
import { useFields } from '@/components/ui/use-fields';
import { IssuedTokenPanel } from './issued-token-panel';
import { LifetimeField } from './terms-fields';
import { DEFAULT_LIFETIME, expiryAfter, type IssuedToken, nameOf, type Token } from './token';

export type RotateToken = (input: {
  id: string;
  overlapMinutes: number;
  expiresAt: string | null;
}) => Promise<IssuedToken>;

const OVERLAPS = [
  { value: '0', label: 'At once' },
  { value: '60', label: 'In an hour' },
  { value: '1440', label: 'In a day' },
  { value: '10080', label: 'In 7 days' },
  { value: '43200', label: 'In 30 days' },
];

interface RotateTokenDialogProps {
  token: Token;
  rotate: RotateToken;
  onClose: () => void;
}

export function RotateTokenDialog({ token, rotate, onClose }: RotateTokenDialogProps) {
  const { values, bind } = useFields({ overlapMinutes: '60', lifetime: DEFAULT_LIFETIME });
  // The secret leaves the cache when its panel closes.
  const rotation = useMutation({ mutationFn: rotate, gcTime: 0 });
  if (rotation.data) return <IssuedTokenPanel token={rotation.data} onClose={onClose} />;

  return (
    <ConfirmDialog
      title={`Rotate the token of ${nameOf(token)}?`}
      confirmLabel="Rotate token"
      variant="primary"
      pending={rotation.isPending}
      error={rotation.error}
      onClose={onClose}
      onConfirm={() =>
        rotation.mutate({
          id: token.id,
          overlapMinutes: Number(values.overlapMinutes),
          expiresAt: expiryAfter(values.lifetime),
        })
      }
    >
      <p>You get a new token with the same scopes and repos. An overlap gives you time to swap it in.</p>
      <div className="grid gap-3 pt-1 sm:grid-cols-2">
        <SelectField label="Old token stops" options={OVERLAPS} {...bind('overlapMinutes')} />
        <LifetimeField label="New token expires" {...bind('lifetime')} />
      </div>
    </ConfirmDialog>
  );
}
