'use client';

import { useEffect, useReducer } from 'react';
import { formatDateTime, formatDuration, formatRelative, type Instant } from './format';
import { Tooltip } from './tooltip';

const REFRESH_MS = 30_000;

export function TimeAgo({ time }: { time: Instant | null | undefined }) {
  const [, refresh] = useReducer((ticks: number) => ticks + 1, 0);

  useEffect(() => {
    const timer = setInterval(refresh, REFRESH_MS);
    return () => clearInterval(timer);
  }, []);

  if (time === null || time === undefined) return <span className="text-muted">Never</span>;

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

/** When something started and, once it has ended, how long it took. */
export function TimeTaken({ from, to }: { from: string; to: string | null }) {
  return (
    <>
      <TimeAgo time={from} />
      {to && `, took ${formatDuration(Date.parse(to) - Date.parse(from))}`}
    </>
  );
}
