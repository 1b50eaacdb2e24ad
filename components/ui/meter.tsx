import { clamp } from 'es-toolkit';
import { cn } from './cn';
import { formatNumber } from './format';
import { type Tone, toneColor, toneText } from './tone';

interface ProgressBarProps {
  /** Read out, not shown. */
  label: string;
  value: number;
  max: number;
  tone?: Tone;
}

export function ProgressBar({ label, value, max, tone = 'accent' }: ProgressBarProps) {
  const percent = max > 0 ? clamp((value / max) * 100, 0, 100) : 100;
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={Math.floor(percent)}
      className="h-1.5 min-w-16 overflow-hidden rounded-full bg-line"
    >
      <div
        className="h-full rounded-full motion-safe:transition-[width]"
        style={{ width: `${percent}%`, background: toneColor(tone) }}
      />
    </div>
  );
}

const NEAR_LIMIT = 0.8;

function pressure(used: number, limit: number | null): { tone: Tone; word: string } | undefined {
  if (limit === null || used < limit * NEAR_LIMIT) return undefined;
  if (used < limit) return { tone: 'warning', word: 'Near limit' };
  return { tone: 'danger', word: used > limit ? 'Over limit' : 'At limit' };
}

interface UsageMeterProps {
  label: string;
  used: number;
  /** Null means unlimited. */
  limit: number | null;
  format?: (value: number) => string;
}

export function UsageMeter({ label, used, limit, format = formatNumber }: UsageMeterProps) {
  const status = pressure(used, limit);
  return (
    <div className="flex flex-col gap-1.5">
      <div className="flex flex-wrap items-baseline gap-x-2">
        <span className="font-medium">{label}</span>
        {status && <span className={cn('text-xs', toneText[status.tone])}>{status.word}</span>}
        <span className="ml-auto tabular-nums">
          {format(used)}{' '}
          <span className="text-muted">{limit === null ? '· no limit' : `of ${format(limit)}`}</span>
        </span>
      </div>
      {limit === null ? (
        <div className="h-1.5 rounded-full bg-subtle" />
      ) : (
        <ProgressBar label={label} value={used} max={limit} tone={status?.tone} />
      )}
    </div>
  );
}

/** A UsageMeter for a table cell, where the column names it. Without a limit it is only the number. */
export function UsageFigure({ label, used, limit, format = formatNumber }: UsageMeterProps) {
  if (limit === null) return format(used);
  const status = pressure(used, limit);
  return (
    <div className="flex flex-col gap-1">
      <span>
        {status && <span className={cn('mr-1.5 text-xs', toneText[status.tone])}>{status.word}</span>}
        {format(used)} <span className="text-muted">of {format(limit)}</span>
      </span>
      <ProgressBar label={label} value={used} max={limit} tone={status?.tone} />
    </div>
  );
}
