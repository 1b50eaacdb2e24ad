'use client';

import { Search } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { cn } from './cn';
import { controlClasses, NativeSelect, type Option } from './controls';

export function FilterBar({ actions, children }: { actions?: ReactNode; children: ReactNode }) {
  return (
    <div className="flex flex-wrap items-center gap-2">
      {children}
      {actions && <div className="ml-auto flex flex-wrap items-center gap-2">{actions}</div>}
    </div>
  );
}

const DEBOUNCE_MS = 300;

interface SearchBoxProps {
  label: string;
  value: string;
  /** Called once typing pauses, or on Enter. */
  onChange: (value: string) => void;
  placeholder?: string;
  className?: string;
}

export function SearchBox({ label, value, onChange, placeholder = label, className }: SearchBoxProps) {
  // The draft lasts only until it is sent, so Back and "Clear filters" show through `value`.
  const [draft, setDraft] = useState<string>();

  function sendDraft() {
    if (draft === undefined) return;
    onChange(draft);
    setDraft(undefined);
  }

  const onPause = useEffectEvent(sendDraft);
  useEffect(() => {
    if (draft === undefined) return;
    const timer = setTimeout(() => onPause(), DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [draft]);

  return (
    <div className={cn('relative w-full sm:w-64', className)}>
      <Search aria-hidden className="pointer-events-none absolute top-2.25 left-2.5 size-3.5 text-muted" />
      <input
        type="search"
        aria-label={label}
        placeholder={placeholder}
        autoComplete="off"
        spellCheck={false}
        value={draft ?? value}
        onChange={(event) => setDraft(event.target.value)}
        onKeyDown={(event) => event.key === 'Enter' && sendDraft()}
        className={cn(controlClasses, 'border-line-strong pl-8')}
      />
    </div>
  );
}

interface FilterSelectProps<Value extends string> {
  label: string;
  value: Value | null;
  onChange: (value: Value | null) => void;
  options: readonly Option<Value>[];
  /** Names the choice of no filter, as in "All outcomes". Leave out when one option always applies. */
  allLabel?: string;
}

export function FilterSelect<Value extends string>({
  label,
  value,
  onChange,
  options,
  allLabel,
}: FilterSelectProps<Value>) {
  // A pasted link can filter by a value that is not on offer, and the control must not claim otherwise.
  const unlisted = value && !options.some((option) => option.value === value);
  return (
    <NativeSelect
      aria-label={label}
      value={value ?? ''}
      onChange={(event) =>
        onChange(options.find((option) => option.value === event.target.value)?.value ?? null)
      }
      className={cn('max-w-52 border-line-strong', allLabel && value && 'border-accent/50 bg-accent-soft')}
    >
      {allLabel && <option value="">{allLabel}</option>}
      {unlisted && <option value={value}>{value}</option>}
      {options.map((option) => (
        <option key={option.value} value={option.value} disabled={option.disabled}>
          {option.label}
        </option>
      ))}
    </NativeSelect>
  );
}
