'use client';

import { type ReactNode, useEffect, useRef, useState } from 'react';
import { cn } from './cn';

interface ScrollAreaProps {
  label: string;
  className?: string;
  /** One element. */
  children: ReactNode;
}

/** Becomes a tab stop only while its content overflows, so that the keyboard can scroll it. */
export function ScrollArea({ label, className, children }: ScrollAreaProps) {
  const ref = useRef<HTMLDivElement>(null);
  const [overflows, setOverflows] = useState(false);

  useEffect(() => {
    const area = ref.current;
    if (!area) return;
    const observer = new ResizeObserver(() =>
      setOverflows(area.scrollWidth > area.clientWidth || area.scrollHeight > area.clientHeight),
    );
    for (const element of [area, ...area.children]) observer.observe(element);
    return () => observer.disconnect();
  }, []);

  return (
    <div
      ref={ref}
      {...(overflows && { role: 'group', 'aria-label': label, tabIndex: 0 })}
      className={cn('relative min-w-0 overflow-auto -outline-offset-2', className)}
    >
      {children}
    </div>
  );
}
