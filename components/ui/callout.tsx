import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { cn } from './cn';
import { type Tone, toneText, toneTint } from './tone';

const icons = {
  neutral: Info,
  accent: Info,
  success: CircleCheck,
  warning: TriangleAlert,
  danger: CircleAlert,
};

interface CalloutProps {
  tone?: Tone;
  title?: string;
  action?: ReactNode;
  /** Set when the callout answers something the user just did, so that it is read out. */
  role?: 'alert' | 'status';
  children?: ReactNode;
}

export function Callout({ tone = 'neutral', title, action, role, children }: CalloutProps) {
  const Icon = icons[tone];
  return (
    <div role={role} className={cn('flex gap-2.5 rounded-lg border px-3 py-2.5 text-ink', toneTint[tone])}>
      <Icon aria-hidden className={cn('mt-0.5 size-4 shrink-0', toneText[tone])} />
      <div className="flex min-w-0 flex-1 flex-wrap items-center justify-between gap-x-4 gap-y-2">
        <div className="wrap-anywhere min-w-0 grow basis-56">
          {title && <p className="font-medium">{title}</p>}
          {children}
        </div>
        {action}
      </div>
    </div>
  );
}
