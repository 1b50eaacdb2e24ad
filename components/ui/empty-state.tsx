import { Inbox, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { cn } from './cn';
import { Snippet } from './snippet';
import { type Tone, toneText, toneTint } from './tone';

export interface EmptyStateProps {
  title: string;
  /** What belongs here, and how it gets here. */
  description?: ReactNode;
  icon?: LucideIcon;
  tone?: Tone;
  /** The next command to run, filled in for the reader. */
  command?: string;
  action?: ReactNode;
}

export function EmptyState({
  title,
  description,
  icon: Icon = Inbox,
  tone = 'neutral',
  command,
  action,
}: EmptyStateProps) {
  return (
    <div className="wrap-anywhere flex flex-col items-center gap-3 px-4 py-10 text-center">
      <span
        className={cn('grid size-9 place-items-center rounded-lg border', toneTint[tone], toneText[tone])}
      >
        <Icon aria-hidden className="size-4.5" />
      </span>
      <div className="max-w-md">
        <p className="font-semibold">{title}</p>
        {description && <div className="mt-0.5 text-balance text-muted">{description}</div>}
      </div>
      {command && <Snippet code={command} command />}
      {action && <div className="flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}
