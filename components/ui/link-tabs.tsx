'use client';

import { usePathname } from 'next/navigation';
import { Badge } from './badge';
import { cn } from './cn';
import { currentHref } from './current-link';
import { formatCompact } from './format';
import { Link } from './link';

interface LinkTab {
  label: string;
  href: string;
  count?: number;
  /** For tabs that differ by query string. Otherwise the path decides. */
  current?: boolean;
}

export function LinkTabs({ label, tabs }: { label: string; tabs: readonly LinkTab[] }) {
  const matched = currentHref(tabs, usePathname());
  return (
    <nav aria-label={label} className="flex flex-wrap gap-x-1 shadow-[inset_0_-1px_var(--color-line)]">
      {tabs.map((tab) => {
        const current = tab.current ?? tab.href === matched;
        return (
          <Link
            key={tab.href}
            href={tab.href}
            scroll={false}
            aria-current={current ? 'page' : undefined}
            className={cn(
              'flex h-9 shrink-0 items-center gap-1.5 border-b-2 px-2.5 font-medium -outline-offset-2',
              current ? 'border-accent' : 'border-transparent text-muted hover:text-ink',
            )}
          >
            {tab.label}
            {tab.count !== undefined && <Badge>{formatCompact(tab.count)}</Badge>}
          </Link>
        );
      })}
    </nav>
  );
}
