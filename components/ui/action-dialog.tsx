'use client';

import { useMutation } from '@tanstack/react-query';
import type { ComponentProps } from 'react';
import { toast } from 'sonner';
import { ConfirmDialog } from './confirm-dialog';

interface ActionDialogProps
  extends Omit<ComponentProps<typeof ConfirmDialog>, 'onConfirm' | 'pending' | 'error'> {
  action: () => Promise<unknown>;
  /** The toast that follows success. */
  done: string;
}

/** A confirmation that runs one change and closes itself once that has succeeded. */
export function ActionDialog({ action, done, ...dialog }: ActionDialogProps) {
  const { mutate, isPending, error } = useMutation({
    mutationFn: action,
    onSuccess: () => {
      toast.success(done);
      dialog.onClose();
    },
  });
  return <ConfirmDialog {...dialog} onConfirm={() => mutate()} pending={isPending} error={error} />;
}
