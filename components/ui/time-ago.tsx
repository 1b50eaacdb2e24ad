'use client';

import { useEffect, useReducer } from 'react';
import { formatDateTime, formatRelative, type Instant } from './format';
import { Tooltip } from './tooltip';

const REFRESH_MS = 30_000;

export function TimeAgo({
  time,
  fallback = 'Never',
}: {
  time: Instant | null | undefined;
  fallback?: string;
}) {
  const [, refresh] = useReducer((ticks: number) => ticks + 1, 0);

  useEffect(() => {
    const timer = setInterval(refresh, REFRESH_MS);
    return () => clearInterval(timer);
  }, []);

  if (time === null || time === undefined) return <span className="text-muted">{fallback}</span>;

  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return <span className="text-muted">Unknown</span>;

  return (
    <Tooltip content={formatDateTime(date)} openOnClick>
      <button type="button" className="-my-0.5 cursor-default whitespace-nowrap rounded-xs py-0.5">
        <time dateTime={date.toISOString()} suppressHydrationWarning>
          {formatRelative(date)}
        </time>
      </button>
    </Tooltip>
  );
}
