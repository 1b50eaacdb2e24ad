'use client';

import { useMutation } from '@tanstack/react-query';
import type { ComponentProps } from 'react';
import { toast } from 'sonner';
import { ConfirmDialog } from './confirm-dialog';

interface ActionDialogProps<Result>
  extends Omit<ComponentProps<typeof ConfirmDialog>, 'onConfirm' | 'pending' | 'error'> {
  action: () => Promise<Result>;
  /** The toast that follows success. */
  done: string | ((result: Result) => string);
}

/** A confirmation that runs one change and closes itself once that has succeeded. */
export function ActionDialog<Result>({ action, done, ...dialog }: ActionDialogProps<Result>) {
  const { mutate, isPending, error } = useMutation({
    mutationFn: action,
    onSuccess: (result) => {
      toast.success(typeof done === 'string' ? done : done(result));
      dialog.onClose();
    },
  });
  return <ConfirmDialog {...dialog} onConfirm={() => mutate()} pending={isPending} error={error} />;
}
