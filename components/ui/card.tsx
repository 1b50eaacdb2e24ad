import type { ReactNode } from 'react';
import { cn } from './cn';

interface CardProps {
  title?: string;
  description?: ReactNode;
  actions?: ReactNode;
  /** Lets the content reach the edges. */
  flush?: boolean;
  className?: string;
  children: ReactNode;
}

export function Card({ title, description, actions, flush, className, children }: CardProps) {
  return (
    <div className={cn('min-w-0 overflow-clip rounded-lg border bg-surface', className)}>
      {title && (
        <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2 border-b px-4 py-2.5">
          <div className="wrap-anywhere min-w-0">
            <h2 className="font-semibold">{title}</h2>
            {description && <div className="text-muted text-xs">{description}</div>}
          </div>
          {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
        </div>
      )}
      <div className={cn(!flush && 'p-4')}>{children}</div>
    </div>
  );
}
