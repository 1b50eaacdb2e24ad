'use client';

import { type ComponentProps, type ReactNode, useId } from 'react';
import { cn } from './cn';
import type { Option } from './controls';
import { type FieldProps, useFieldNotes } from './field-frame';

interface ChoiceProps extends ComponentProps<'input'> {
  label: string;
  hint?: string;
}

function Choice({ label, hint, ...input }: ChoiceProps) {
  const id = useId();
  return (
    <label
      className={cn(
        'flex gap-2.5 px-3 py-2',
        input.disabled ? 'cursor-not-allowed text-muted' : 'cursor-pointer hover:bg-subtle/50',
      )}
    >
      <input
        {...input}
        aria-labelledby={`${id}-label`}
        aria-describedby={
          [hint && `${id}-hint`, input['aria-describedby']].filter(Boolean).join(' ') || undefined
        }
        className="mt-0.75 size-3.5 shrink-0 accent-accent"
      />
      <span className="wrap-anywhere min-w-0">
        <span id={`${id}-label`}>{label}</span>
        {hint && (
          <span id={`${id}-hint`} className="block text-muted text-xs">
            {hint}
          </span>
        )}
      </span>
    </label>
  );
}

function ChoiceGroup({ label, notes, children }: { label: string; notes: ReactNode; children: ReactNode }) {
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-medium">{label}</legend>
      <div className="divide-y overflow-clip rounded-md border border-line-strong bg-surface">{children}</div>
      {notes}
    </fieldset>
  );
}

export function CheckboxField({
  value,
  onChange,
  ...choice
}: Omit<FieldProps<boolean>, 'error'> & { hint?: string }) {
  return (
    <div className="overflow-clip rounded-md border border-line-strong bg-surface">
      <Choice
        type="checkbox"
        {...choice}
        checked={value}
        onChange={({ target }) => onChange(target.checked)}
      />
    </div>
  );
}

interface CheckboxGroupProps<Value extends string> extends FieldProps<Value[]> {
  options: readonly Option<Value>[];
}

export function CheckboxGroup<Value extends string>({
  label,
  value,
  onChange,
  options,
  ...field
}: CheckboxGroupProps<Value>) {
  const { attributes, notes } = useFieldNotes(field);
  return (
    <ChoiceGroup label={label} notes={notes}>
      {options.map((option) => (
        <Choice
          key={option.value}
          type="checkbox"
          {...option}
          {...attributes}
          checked={value.includes(option.value)}
          onChange={({ target }) =>
            onChange(
              target.checked ? [...value, option.value] : value.filter((other) => other !== option.value),
            )
          }
        />
      ))}
    </ChoiceGroup>
  );
}

interface RadioGroupProps<Value extends string> extends FieldProps<Value> {
  options: readonly Option<Value>[];
}

export function RadioGroup<Value extends string>({
  label,
  value,
  onChange,
  options,
  ...field
}: RadioGroupProps<Value>) {
  const { attributes, notes } = useFieldNotes(field);
  return (
    <ChoiceGroup label={label} notes={notes}>
      {options.map((option) => (
        <Choice
          key={option.value}
          type="radio"
          {...option}
          {...attributes}
          checked={value === option.value}
          onChange={() => onChange(option.value)}
        />
      ))}
    </ChoiceGroup>
  );
}
