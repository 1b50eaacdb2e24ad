import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { cn } from './cn';
import { formatNumber } from './format';
import { Link } from './link';
import { Skeleton } from './skeleton';
import { type Tone, toneText } from './tone';

export function StatGrid({ children }: { children: ReactNode }) {
  return (
    <div className="grid grid-cols-2 gap-3 max-md:*:last:odd:col-span-2 md:grid-cols-[repeat(auto-fit,minmax(10rem,1fr))]">
      {children}
    </div>
  );
}

interface StatTileProps {
  label: string;
  /** Undefined while loading. */
  value: ReactNode;
  detail?: ReactNode;
  /** Colours `detail`, which should say what the colour means. */
  tone?: Tone;
  icon?: LucideIcon;
  href?: string;
}

export function StatTile({ label, value, detail, tone = 'neutral', icon: Icon, href }: StatTileProps) {
  return (
    <div
      className={cn(
        'relative flex min-w-0 flex-col gap-1 rounded-lg border bg-surface px-4 py-3',
        href && 'hover:border-control',
      )}
    >
      <div className="flex items-center justify-between gap-2 text-muted">
        {href ? (
          <Link href={href} className="rounded-xs after:absolute after:inset-0">
            {label}
          </Link>
        ) : (
          label
        )}
        {Icon && <Icon aria-hidden className="size-4 shrink-0" />}
      </div>
      <div className="wrap-anywhere font-semibold text-xl/8 tabular-nums tracking-tight">
        {value === undefined && <Skeleton className="my-1 h-6 w-16" />}
        {typeof value === 'number' ? formatNumber(value) : value}
      </div>
      {detail && <div className={cn('text-xs', toneText[tone])}>{detail}</div>}
    </div>
  );
}
