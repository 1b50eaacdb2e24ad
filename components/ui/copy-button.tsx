'use client';

import { Check, Copy } from 'lucide-react';
import { Button, IconButton } from './button';
import { useCopy } from './use-copy';

interface CopyButtonProps {
  text: string;
  /** Names what is copied, as in "Copy token". */
  label: string;
  showLabel?: boolean;
}

export function CopyButton({ text, label, showLabel }: CopyButtonProps) {
  const { copied, copy } = useCopy(text);
  const icon = copied ? Check : Copy;
  return (
    <span className="relative inline-flex">
      {showLabel ? (
        <Button icon={icon} onClick={copy}>
          {label}
        </Button>
      ) : (
        <IconButton icon={icon} label={label} onClick={copy} className="[&>svg]:size-3.5" />
      )}
      <span aria-live="polite" className="sr-only">
        {copied && 'Copied'}
      </span>
    </span>
  );
}
