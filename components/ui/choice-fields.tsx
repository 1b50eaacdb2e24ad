'use client';

import { xor } from 'es-toolkit';
import { type ComponentProps, useId } from 'react';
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

export function CheckboxField({ value, onChange, ...choice }: FieldProps<boolean> & { hint?: string }) {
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

interface GroupProps<Value extends string, Chosen> extends FieldProps<Chosen> {
  options: readonly Option<Value>[];
}

interface ChoiceGroupProps<Value extends string>
  extends Omit<GroupProps<Value, never>, 'value' | 'onChange'> {
  type: 'checkbox' | 'radio';
  chosen: readonly Value[];
  onChoose: (value: Value) => void;
}

function ChoiceGroup<Value extends string>({
  type,
  label,
  options,
  chosen,
  onChoose,
  ...field
}: ChoiceGroupProps<Value>) {
  const { attributes, notes } = useFieldNotes(field);
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5 text-ink">
      <legend className="mb-1.5 font-medium">{label}</legend>
      <div className="divide-y overflow-clip rounded-md border border-line-strong bg-surface">
        {options.map((option) => (
          <Choice
            key={option.value}
            type={type}
            {...option}
            {...attributes}
            checked={chosen.includes(option.value)}
            onChange={() => onChoose(option.value)}
          />
        ))}
      </div>
      {notes}
    </fieldset>
  );
}

export function CheckboxGroup<Value extends string>({
  value,
  onChange,
  ...group
}: GroupProps<Value, Value[]>) {
  return (
    <ChoiceGroup type="checkbox" {...group} chosen={value} onChoose={(one) => onChange(xor(value, [one]))} />
  );
}

export function RadioGroup<Value extends string>({ value, onChange, ...group }: GroupProps<Value, Value>) {
  return <ChoiceGroup type="radio" {...group} chosen={[value]} onChoose={onChange} />;
}
