'use client';

import { Check, type LucideIcon } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import { createContext, type ReactElement, type ReactNode, use, useRef } from 'react';
import { cn } from './cn';
import { Link } from './link';

const RunAfterClose = createContext<(action: () => void) => void>((action) => action());

interface MenuProps {
  /** One button. */
  trigger: ReactElement;
  align?: 'start' | 'end';
  children: ReactNode;
}

export function Menu({ trigger, align = 'end', children }: MenuProps) {
  // An action waits until focus is back on the trigger, so that a dialog it opens returns focus there.
  const chosenAction = useRef<() => void>(undefined);

  function choose(action: () => void) {
    chosenAction.current = action;
  }

  function runChosenAction() {
    if (chosenAction.current) queueMicrotask(chosenAction.current);
    chosenAction.current = undefined;
  }

  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align={align}
          sideOffset={4}
          collisionPadding={8}
          onCloseAutoFocus={runChosenAction}
          className="z-50 max-h-(--radix-dropdown-menu-content-available-height) min-w-[max(11rem,var(--radix-dropdown-menu-trigger-width))] max-w-72 overflow-y-auto rounded-lg border border-line-strong bg-raised p-1 shadow-overlay outline-none"
        >
          <RunAfterClose value={choose}>{children}</RunAfterClose>
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

const itemClasses =
  'flex cursor-pointer select-none items-start gap-2 rounded-md px-2 py-1.5 -outline-offset-2 data-highlighted:bg-subtle';

export interface MenuItemProps {
  label: string;
  icon?: LucideIcon;
  href?: string;
  onSelect?: () => void;
  danger?: boolean;
  /** Ticks the item, as for the tenant being viewed. */
  current?: boolean;
  /** Why the action cannot be taken; shown under its label. */
  unavailable?: string;
}

export function MenuItem({ label, icon: Icon, href, onSelect, danger, current, unavailable }: MenuItemProps) {
  const runAfterClose = use(RunAfterClose);
  const content = (
    <>
      {Icon && <Icon aria-hidden className={cn('mt-0.75 size-3.5 shrink-0', !danger && 'text-muted')} />}
      <span className="wrap-anywhere min-w-0 flex-1">
        {label}
        {unavailable && <span className="block text-xs">{unavailable}</span>}
      </span>
      {current && <Check aria-hidden className="mt-0.75 size-3.5 shrink-0 text-accent" />}
    </>
  );

  // Radix skips `disabled` items, which would hide the reason from the keyboard.
  if (unavailable) {
    return (
      <DropdownMenu.Item
        aria-disabled
        onSelect={(event) => event.preventDefault()}
        className={cn(itemClasses, 'cursor-not-allowed text-muted')}
      >
        {content}
      </DropdownMenu.Item>
    );
  }

  return (
    <DropdownMenu.Item
      asChild={Boolean(href)}
      aria-current={current || undefined}
      onSelect={() => onSelect && runAfterClose(onSelect)}
      className={cn(itemClasses, danger && 'text-danger')}
    >
      {href ? <Link href={href}>{content}</Link> : content}
    </DropdownMenu.Item>
  );
}

export function MenuSeparator() {
  return <DropdownMenu.Separator className="-mx-1 my-1 h-px bg-line" />;
}

interface MenuChoiceProps {
  label: string;
  value: string | undefined;
  onChange: (value: string) => void;
  options: readonly { value: string; label: string; icon: LucideIcon }[];
}

export function MenuChoice({ label, value, onChange, options }: MenuChoiceProps) {
  return (
    <DropdownMenu.RadioGroup aria-label={label} value={value} onValueChange={onChange}>
      <DropdownMenu.Label className="px-2 py-1 text-muted text-xs">{label}</DropdownMenu.Label>
      {options.map((option) => (
        <DropdownMenu.RadioItem
          key={option.value}
          value={option.value}
          className={cn(itemClasses, 'items-center')}
        >
          <option.icon aria-hidden className="size-3.5 text-muted" />
          <span className="flex-1">{option.label}</span>
          <DropdownMenu.ItemIndicator>
            <Check aria-hidden className="size-3.5 text-accent" />
          </DropdownMenu.ItemIndicator>
        </DropdownMenu.RadioItem>
      ))}
    </DropdownMenu.RadioGroup>
  );
}
