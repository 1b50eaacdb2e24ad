'use client';

import { cn } from './cn';
import type { Option } from './controls';

interface SegmentedControlProps<Value extends string> {
  label: string;
  options: readonly Option<Value>[];
  value: Value;
  onChange: (value: Value) => void;
}

export function SegmentedControl<Value extends string>({
  label,
  options,
  value,
  onChange,
}: SegmentedControlProps<Value>) {
  return (
    <fieldset aria-label={label} className="flex gap-0.5 rounded-md border bg-subtle p-0.5">
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
          className={cn(
            'h-6 whitespace-nowrap rounded-sm border px-2 font-medium text-xs',
            option.value === value
              ? 'border-line-strong bg-surface'
              : 'border-transparent text-muted hover:text-ink',
          )}
        >
          {option.label}
        </button>
      ))}
    </fieldset>
  );
}
