'use client';

import { Command } from 'cmdk';
import { type LucideIcon, Search } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { Dialog } from 'radix-ui';
import { useEffect, useEffectEvent } from 'react';
import { Modal } from './modal';

interface CommandItem {
  label: string;
  icon?: LucideIcon;
  /** Shown beside the label, and searched too. */
  hint?: string;

  href?: string;
  onSelect?: () => void;
}

export interface CommandGroup {
  label?: string;
  items: readonly CommandItem[];
}

interface CommandPaletteProps {
  groups: readonly CommandGroup[];
  open: boolean;
  onOpenChange: (open: boolean) => void;
}

/** Every typed word must occur; fuzzy matching finds too much among short names. */
function score(_value: string, search: string, keywords: string[] = []): number {
  const text = keywords.join(' ').toLowerCase();
  const query = search.trim().toLowerCase();
  if (text.startsWith(query)) return 1;
  return query.split(/\s+/).every((word) => text.includes(word)) ? 0.5 : 0;
}

export function CommandPalette({ groups, open, onOpenChange }: CommandPaletteProps) {
  const router = useRouter();

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (!(event.metaKey || event.ctrlKey) || event.key.toLowerCase() !== 'k') return;
    event.preventDefault();
    // Navigating from under an open form would lose its edits without asking.
    if (!open && document.querySelector(':is([role="dialog"], [role="alertdialog"]) form')) return;
    onOpenChange(!open);
  });

  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    document.addEventListener('keydown', listener);
    return () => document.removeEventListener('keydown', listener);
  }, []);

  function run({ href, onSelect }: CommandItem) {
    onOpenChange(false);
    if (href) router.push(href);
    onSelect?.();
  }

  if (!open) return null;
  return (
    <Modal
      onClose={() => onOpenChange(false)}
      className="inset-x-4 top-[14dvh] mx-auto max-w-xl overflow-clip rounded-xl border"
    >
      <Dialog.Title className="sr-only">Command palette</Dialog.Title>
      <Command label="Search pages and actions" filter={score} loop vimBindings={false}>
        <div className="flex items-center gap-2.5 border-b px-4">
          <Search aria-hidden className="size-4 text-muted" />
          <Command.Input
            placeholder="Search pages and actions"
            className="h-12 min-w-0 flex-1 text-base outline-none sm:text-sm"
          />
        </div>
        <Command.Empty className="pt-9 pb-6 text-center text-muted">No matches</Command.Empty>
        <Command.List className="max-h-[min(24rem,60dvh)] scroll-py-1.5 overflow-y-auto p-1.5 outline-none">
          {groups
            .filter((group) => group.items.length > 0)
            .map((group, groupIndex) => (
              <Command.Group
                key={JSON.stringify([group.label, group.items[0]?.label])}
                value={`group-${groupIndex}`}
                heading={
                  group.label && (
                    <span className="block px-2.5 pt-2 pb-1 text-muted text-xs">{group.label}</span>
                  )
                }
              >
                {group.items.map((item) => {
                  const identity = JSON.stringify([groupIndex, item.label, item.hint, item.href]);
                  return (
                    <Command.Item
                      key={identity}
                      value={identity}
                      keywords={[item.label, item.hint ?? '', group.label ?? '']}
                      onSelect={() => run(item)}
                      className="flex h-9 cursor-pointer items-center gap-2.5 rounded-md px-2.5 data-[selected=true]:bg-accent-soft data-[selected=true]:text-accent"
                    >
                      {item.icon && <item.icon aria-hidden className="size-4 shrink-0 opacity-70" />}
                      <span className="truncate">{item.label}</span>
                      {item.hint && <span className="ml-auto truncate text-muted text-xs">{item.hint}</span>}
                    </Command.Item>
                  );
                })}
              </Command.Group>
            ))}
        </Command.List>
      </Command>
    </Modal>
  );
}
