'use client';

import { Check, Copy } from 'lucide-react';
import { Tooltip } from './tooltip';
import { useCopy } from './use-copy';

// Both ends are kept: time-ordered ids differ at the end, and hashes are recognised by their start.
const shorten = (id: string) => id.replace(/^([a-z]+_.{4}|.{8}).{3,}(.{4})$/, '$1…$2');

export function ShortId({ id, label = 'ID' }: { id: string; label?: string }) {
  const { copied, copy } = useCopy(id);
  const Icon = copied ? Check : Copy;
  return (
    <Tooltip content={<span className="font-mono">{id}</span>}>
      <button
        type="button"
        onClick={copy}
        className="relative -mx-1 -my-0.5 inline-flex h-6 items-center gap-1.5 whitespace-nowrap rounded-sm px-1 font-mono text-muted text-xs hover:bg-subtle hover:text-ink"
      >
        <span aria-live="polite" className="sr-only">
          {copied ? 'Copied' : 'Copy'} {label}
        </span>
        {shorten(id)}
        <Icon aria-hidden className="size-3" />
      </button>
    </Tooltip>
  );
}
