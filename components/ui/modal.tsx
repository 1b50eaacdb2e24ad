'use client';

import { Dialog } from 'radix-ui';
import { type ComponentProps, useRef, useState } from 'react';
import { cn } from './cn';

interface ModalProps extends ComponentProps<typeof Dialog.Content> {
  onClose: () => void;
}

export const MAIN_CONTENT_ID = 'main';

/** What every overlay shares: a scrim, a focus trap and focus that returns. It is open while mounted. */
export function Modal({ onClose, className, ...content }: ModalProps) {
  const ref = useRef<HTMLDivElement>(null);
  // Radix returns focus only to its own trigger, but these open from menus, rows and the URL.
  const [opener] = useState(() => globalThis.document?.activeElement);

  function focusFirstField(event: Event) {
    event.preventDefault();
    const field = ref.current?.querySelector<HTMLElement>(
      ':is(input, textarea, select):enabled:not([readonly])',
    );
    (field ?? ref.current)?.focus();
  }

  function returnFocus(event: Event) {
    event.preventDefault();
    // Another dialog may have taken this one's place.
    if (document.activeElement !== document.body) return;
    const target =
      opener instanceof HTMLElement && opener.isConnected ? opener : document.getElementById(MAIN_CONTENT_ID);
    target?.focus({ preventScroll: true });
  }

  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-40 bg-scrim" />
        <Dialog.Content
          ref={ref}
          aria-describedby={undefined}
          onOpenAutoFocus={focusFirstField}
          onCloseAutoFocus={returnFocus}
          {...content}
          className={cn(
            'fixed z-40 flex flex-col border-line-strong bg-surface shadow-overlay outline-none',
            className,
          )}
        />
      </Dialog.Portal>
    </Dialog.Root>
  );
}
