'use client';

import { ChevronLeft, ChevronRight, ChevronsLeft } from 'lucide-react';
import { useQueryState } from 'nuqs';
import { useState } from 'react';
import { Button } from './button';

export const DEFAULT_CURSOR_KEY = 'cursor';

export interface PagerState {
  /** Undefined on the first page. */
  cursor: string | undefined;
  toFirst: () => void;
  toNext: (nextCursor: string) => void;
  /** Missing on the first page, and after a reload or a pasted link: cursors only lead forwards. */
  toPrevious: (() => void) | undefined;
}

/** Keeps a list's position in the URL. Two lists on one page need different keys. */
export function usePager(cursorKey = DEFAULT_CURSOR_KEY): PagerState {
  const [cursor, setCursor] = useQueryState(cursorKey, { history: 'push' });
  const [cameFrom, setCameFrom] = useState<ReadonlyMap<string, string | null>>(new Map());
  const previous = cursor === null ? undefined : cameFrom.get(cursor);

  return {
    cursor: cursor ?? undefined,
    toFirst: () => setCursor(null),
    toNext: (nextCursor) => {
      if (nextCursor === cursor) return;
      setCameFrom(new Map(cameFrom).set(nextCursor, cursor));
      setCursor(nextCursor);
    },
    toPrevious: previous === undefined ? undefined : () => setCursor(previous),
  };
}

interface PagerProps {
  pager: PagerState;
  nextCursor: string | null | undefined;
}

export function Pager({ pager, nextCursor }: PagerProps) {
  if (!pager.cursor && !nextCursor) return null;
  return (
    <div className="flex justify-end gap-2">
      {pager.cursor && (
        <Button size="sm" variant="ghost" icon={ChevronsLeft} onClick={pager.toFirst}>
          First
        </Button>
      )}
      {/* aria-disabled, so that reaching either end does not drop keyboard focus. */}
      <Button size="sm" icon={ChevronLeft} aria-disabled={!pager.toPrevious} onClick={pager.toPrevious}>
        Previous
      </Button>
      <Button size="sm" aria-disabled={!nextCursor} onClick={() => nextCursor && pager.toNext(nextCursor)}>
        Next
        <ChevronRight aria-hidden className="size-3.5" />
      </Button>
    </div>
  );
}
