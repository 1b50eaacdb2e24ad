'use client';

import { Tooltip as Primitive } from 'radix-ui';
import { type MouseEvent, type ReactElement, type ReactNode, useState } from 'react';

interface TooltipProps {
  content: ReactNode;
  /** For a trigger with no action of its own, so that touch screens can reach the text too. */
  openOnClick?: boolean;
  /** One focusable element. */
  children: ReactElement;
}

export function Tooltip({ content, openOnClick, children }: TooltipProps) {
  const [open, setOpen] = useState(false);

  function holdOpen(event: MouseEvent) {
    event.preventDefault();
    setOpen(true);
  }

  return (
    <Primitive.Root open={open} onOpenChange={setOpen}>
      <Primitive.Trigger asChild onClick={openOnClick ? holdOpen : undefined}>
        {children}
      </Primitive.Trigger>
      <Primitive.Portal>
        <Primitive.Content
          sideOffset={6}
          collisionPadding={8}
          className="wrap-anywhere z-60 max-w-xs rounded-md bg-ink px-2 py-1 text-canvas text-xs"
        >
          {content}
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  );
}
