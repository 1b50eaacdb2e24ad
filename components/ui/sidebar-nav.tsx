'use client';

import type { LucideIcon } from 'lucide-react';
import { usePathname } from 'next/navigation';
import { Badge } from './badge';
import { cn } from './cn';
import { currentHref } from './current-link';
import { formatCompact } from './format';
import { Link } from './link';
import type { Tone } from './tone';

export interface NavItem {
  label: string;
  icon: LucideIcon;
  href: string;
  /** Hidden when zero. */
  count?: number;
  countTone?: Tone;
}

export interface NavGroup {
  label?: string;
  items: readonly NavItem[];
}

export function SidebarNav({ groups, onNavigate }: { groups: readonly NavGroup[]; onNavigate: () => void }) {
  const current = currentHref(
    groups.flatMap((group) => group.items),
    usePathname(),
  );

  return (
    <nav aria-label="Main" className="flex flex-1 flex-col gap-4 overflow-y-auto p-3">
      {groups
        .filter((group) => group.items.length > 0)
        .map(({ label, items }) => (
          <div key={items[0]?.href}>
            {label && <p className="truncate px-2 pb-1 font-medium text-muted text-xs">{label}</p>}
            <ul aria-label={label} className="flex flex-col gap-px">
              {items.map((item) => (
                <li key={item.href}>
                  <Link
                    href={item.href}
                    onClick={onNavigate}
                    aria-current={item.href === current ? 'page' : undefined}
                    className={cn(
                      'flex h-8 items-center gap-2.5 rounded-md px-2',
                      item.href === current ? 'bg-accent-soft font-medium text-accent' : 'hover:bg-subtle',
                    )}
                  >
                    <item.icon
                      aria-hidden
                      className={cn('size-4 shrink-0', item.href !== current && 'text-muted')}
                    />
                    <span className="flex-1 truncate">{item.label}</span>
                    {item.count ? <Badge tone={item.countTone}>{formatCompact(item.count)}</Badge> : null}
                  </Link>
                </li>
              ))}
            </ul>
          </div>
        ))}
    </nav>
  );
}
