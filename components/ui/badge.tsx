import type { ReactNode } from 'react';
import { cn } from './cn';
import { type Tone, toneText, toneTint } from './tone';

interface BadgeProps {
  tone?: Tone;
  /** Marks a state, such as "Active", as opposed to a label, such as a role. */
  dot?: boolean;
  /** The word that the colour stands for. */
  children: NonNullable<ReactNode>;
}

export function Badge({ tone = 'neutral', dot, children }: BadgeProps) {
  return (
    <span
      className={cn(
        'inline-flex h-5 max-w-full items-center gap-1.5 rounded-sm border px-1.5 align-middle font-medium text-xs',
        toneTint[tone],
        toneText[tone],
      )}
    >
      {dot && <span aria-hidden className="size-1.5 shrink-0 rounded-full bg-current" />}
      <span className="truncate">{children}</span>
    </span>
  );
}
