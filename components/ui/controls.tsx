import { ChevronDown } from 'lucide-react';
import type { ComponentProps } from 'react';
import { cn } from './cn';

export interface Option<Value extends string> {
  value: Value;
  label: string;
  /** Shown in checkbox and radio groups. */
  hint?: string;
  disabled?: boolean;
}

// 16 px on touch screens, below which iOS zooms in on focus.
export const controlClasses =
  'h-8 w-full min-w-0 rounded-md border border-control bg-surface px-2.5 text-ink text-sm pointer-coarse:text-base -outline-offset-1 disabled:cursor-not-allowed disabled:bg-subtle disabled:text-muted aria-invalid:border-danger aria-invalid:outline-danger';

export function NativeSelect({ className, ...props }: ComponentProps<'select'>) {
  return (
    <span className="relative block min-w-0">
      <select {...props} className={cn(controlClasses, 'appearance-none truncate pr-7', className)} />
      <ChevronDown
        aria-hidden
        className="pointer-events-none absolute top-2.25 right-2 size-3.5 text-muted"
      />
    </span>
  );
}
