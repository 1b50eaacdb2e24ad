'use client';

import { useMutation } from '@tanstack/react-query';
import type { ComponentProps } from 'react';
import { toast } from 'sonner';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';

interface ConfirmActionProps
  extends Omit<ComponentProps<typeof ConfirmDialog>, 'onConfirm' | 'pending' | 'error'> {
  action: (typed: string) => Promise<unknown>;
  /** The toast that says it worked. */
  done: string;
  onDone?: () => void;
}

/** A confirmation that runs its action, and closes only once that has succeeded. */
export function ConfirmAction({ action, done, onDone, ...dialog }: ConfirmActionProps) {
  const { mutate, isPending, error } = useMutation({
    mutationFn: action,
    onSuccess() {
      toast.success(done);
      dialog.onClose();
      onDone?.();
    },
  });
  return <ConfirmDialog {...dialog} onConfirm={mutate} pending={isPending} error={error} />;
}
