'use client';

import { useEffect, useId, useState } from 'react';
import { Button } from './button';
import { ConfirmDialog } from './confirm-dialog';
import { Form, type FormProps } from './form';
import { SidePanel, type SidePanelProps } from './side-panel';

interface SidePanelFormProps
  extends Pick<SidePanelProps, 'title' | 'description' | 'onClose' | 'wide'>,
    Pick<FormProps, 'onSubmit' | 'pending' | 'error' | 'children'> {
  submitLabel: string;
  /** Why the form cannot be submitted. */
  unavailable?: string;
}

/** Open while mounted. Submitting never closes it: unmount it once the change has succeeded. */
export function SidePanelForm({
  submitLabel,
  unavailable,
  onSubmit,
  pending,
  error,
  onClose,
  children,
  ...panel
}: SidePanelFormProps) {
  const formId = useId();
  const [edited, setEdited] = useState(false);
  const [confirmingDiscard, setConfirmingDiscard] = useState(false);

  useEffect(() => {
    if (!edited) return;
    const askBeforeLeaving = (event: BeforeUnloadEvent) => event.preventDefault();
    window.addEventListener('beforeunload', askBeforeLeaving);
    return () => window.removeEventListener('beforeunload', askBeforeLeaving);
  }, [edited]);

  function requestClose() {
    // Closing now would hide the answer, which may be an error or a secret that is shown once.
    if (pending) return;
    if (edited) setConfirmingDiscard(true);
    else onClose();
  }

  const footer = (
    <>
      <Button aria-disabled={pending} onClick={requestClose}>
        Cancel
      </Button>
      <Button type="submit" form={formId} variant="primary" loading={pending} unavailable={unavailable}>
        {submitLabel}
      </Button>
    </>
  );

  return (
    <SidePanel {...panel} onClose={requestClose} footer={footer}>
      <Form id={formId} onSubmit={onSubmit} pending={pending} error={error} onEdit={() => setEdited(true)}>
        {children}
      </Form>
      {confirmingDiscard && (
        <ConfirmDialog
          title="Discard your changes?"
          confirmLabel="Discard"
          cancelLabel="Keep editing"
          pending={false}
          error={null}
          onConfirm={onClose}
          onClose={() => setConfirmingDiscard(false)}
        >
          What you entered has not been saved.
        </ConfirmDialog>
      )}
    </SidePanel>
  );
}
