'use client';

import { ChevronsUpDown, Monitor, Moon, Sun } from 'lucide-react';
import { useTheme } from 'next-themes';
import type { ComponentProps, ReactNode } from 'react';
import { cn } from './cn';
import { Menu, MenuChoice, MenuSeparator } from './menu';

interface SidebarMenuProps {
  name: string;
  /** A second line, such as a role or an email address. */
  detail?: string;
  /** Menu items. */
  children: ReactNode;
}

interface TriggerProps extends Omit<ComponentProps<'button'>, 'name'> {
  name: string;
  detail: string | undefined;
  purpose: string;
}

function Trigger({ name, detail, purpose, className, ...button }: TriggerProps) {
  return (
    <button
      type="button"
      {...button}
      className={cn(
        'relative flex h-11 w-full items-center gap-2 rounded-md px-2 text-left hover:bg-subtle',
        className,
      )}
    >
      <span
        aria-hidden
        className="grid size-6 shrink-0 place-items-center rounded-md border border-line-strong bg-subtle font-semibold text-xs uppercase"
      >
        {Array.from(name)[0]}
      </span>
      <span className="sr-only">{purpose}: </span>
      <span className="min-w-0 flex-1">
        <span className="block truncate font-medium leading-4.5">{name}</span>
        {detail && <span className="block truncate text-muted text-xs">{detail}</span>}
      </span>
      <ChevronsUpDown aria-hidden className="size-3.5 shrink-0 text-muted" />
    </button>
  );
}

export function TenantSwitcher({ name, detail, children }: SidebarMenuProps) {
  return (
    <Menu
      align="start"
      trigger={<Trigger name={name} detail={detail} purpose="Switch tenant" className="border" />}
    >
      {children}
    </Menu>
  );
}

const themes = [
  { value: 'system', label: 'System', icon: Monitor },
  { value: 'light', label: 'Light', icon: Sun },
  { value: 'dark', label: 'Dark', icon: Moon },
];

export function UserMenu({ name, detail, children }: SidebarMenuProps) {
  const { theme, setTheme } = useTheme();
  return (
    <Menu align="start" trigger={<Trigger name={name} detail={detail} purpose="Account" />}>
      <MenuChoice label="Theme" value={theme} onChange={setTheme} options={themes} />
      <MenuSeparator />
      {children}
    </Menu>
  );
}
