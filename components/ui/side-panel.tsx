'use client';

import { X } from 'lucide-react';
import { Dialog } from 'radix-ui';
import type { ReactNode } from 'react';
import { IconButton } from './button';
import { cn } from './cn';
import { Modal } from './modal';
import { ScrollArea } from './scroll-area';

export interface SidePanelProps {
  title: string;
  description?: ReactNode;
  onClose: () => void;
  wide?: boolean;
  /** Ignores Escape and clicks outside, for content that cannot be brought back, such as a new token. */
  persistent?: boolean;
  footer?: ReactNode;
  children: ReactNode;
}

/** Open while mounted. */
export function SidePanel({
  title,
  description,
  onClose,
  wide,
  persistent,
  footer,
  children,
}: SidePanelProps) {
  const stayIfPersistent = (event: Event) => persistent && event.preventDefault();
  return (
    <Modal
      onClose={onClose}
      onInteractOutside={stayIfPersistent}
      onEscapeKeyDown={stayIfPersistent}
      className={cn(
        'inset-y-0 right-0 w-full motion-safe:animate-slide-in sm:border-l',
        wide ? 'max-w-3xl' : 'max-w-lg',
      )}
    >
      <div className="flex items-start justify-between gap-4 border-b px-5 py-4">
        <div className="wrap-anywhere min-w-0">
          <Dialog.Title className="line-clamp-3 font-semibold text-base/7">{title}</Dialog.Title>
          {description && <div className="text-muted">{description}</div>}
        </div>
        <IconButton icon={X} label="Close" onClick={onClose} className="-mr-1.5" />
      </div>
      <ScrollArea label={title} className="flex-1">
        <div className="flex flex-col gap-5 p-5">{children}</div>
      </ScrollArea>
      {footer && <div className="flex flex-wrap justify-end gap-2 border-t px-5 py-3">{footer}</div>}
    </Modal>
  );
}
