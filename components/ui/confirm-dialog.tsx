'use client';

import { Dialog } from 'radix-ui';
import { type ReactNode, useId, useState } from 'react';
import { Button } from './button';
import { TextField } from './fields';
import { Form, type FormError } from './form';
import { Modal } from './modal';

interface ConfirmDialogProps {
  /** Names the target, as in "Delete acme?". */
  title: string;
  /** What will be lost, with counts. */
  children: NonNullable<ReactNode>;
  confirmLabel: string;
  cancelLabel?: string;
  variant?: 'danger' | 'primary';
  /** A name that must be typed exactly. */
  requireTyped?: string;
  /** Why it cannot be confirmed yet. */
  unavailable?: string;
  onConfirm: () => void;
  pending: boolean;
  error: FormError | null;
  onClose: () => void;
}

/** A page shows any run of white space as one blank. */
const asShown = (name: string) => name.replace(/\s+/g, ' ').trim();

/** Open while mounted. Confirming never closes it, so a failure stays in view: unmount it on success. */
export function ConfirmDialog({
  title,
  children,
  confirmLabel,
  cancelLabel = 'Cancel',
  variant = 'danger',
  requireTyped,
  unavailable,
  onConfirm,
  pending,
  error,
  onClose,
}: ConfirmDialogProps) {
  const consequencesId = useId();
  const [typed, setTyped] = useState('');
  const mismatch = requireTyped !== undefined && asShown(typed) !== asShown(requireTyped);

  function requestClose() {
    if (!pending) onClose();
  }

  return (
    <Modal
      role="alertdialog"
      aria-describedby={consequencesId}
      onClose={requestClose}
      className="inset-x-4 top-[14dvh] mx-auto max-h-[80dvh] max-w-md gap-2 overflow-y-auto rounded-xl border p-5"
    >
      <Dialog.Title className="wrap-anywhere font-semibold text-base">{title}</Dialog.Title>
      <Form onSubmit={() => onConfirm()} pending={pending} error={error}>
        <div
          id={consequencesId}
          className="wrap-anywhere space-y-2 text-muted [&_strong]:font-medium [&_strong]:text-ink [&_ul]:list-disc [&_ul]:pl-5"
        >
          {children}
        </div>
        {requireTyped !== undefined && (
          <TextField
            name="confirm"
            label={`Type “${requireTyped}” to confirm`}
            mono
            value={typed}
            onChange={setTyped}
          />
        )}
        <div className="mt-1 flex flex-wrap justify-end gap-2">
          <Button aria-disabled={pending} onClick={requestClose}>
            {cancelLabel}
          </Button>
          <Button
            type="submit"
            variant={variant}
            loading={pending}
            unavailable={mismatch ? 'Type the name exactly as shown.' : unavailable}
          >
            {confirmLabel}
          </Button>
        </div>
      </Form>
    </Modal>
  );
}
