'use client';

import { Eye, EyeOff } from 'lucide-react';
import { type ComponentProps, useState } from 'react';
import { IconButton } from './button';
import { cn } from './cn';
import { controlClasses, NativeSelect, type Option } from './controls';
import { FieldFrame, type FieldProps } from './field-frame';

type ControlProps<Tag extends 'input' | 'textarea' | 'select', Value> = FieldProps<Value> &
  Omit<ComponentProps<Tag>, keyof FieldProps<Value> | 'id' | 'className' | 'children'>;

export function TextField({
  name,
  label,
  hint,
  onChange,
  mono,
  ...input
}: ControlProps<'input', string> & { mono?: boolean }) {
  return (
    <FieldFrame {...{ name, label, hint }}>
      {(attributes) => (
        <input
          autoComplete="off"
          {...(mono && { spellCheck: false, autoCapitalize: 'none' })}
          {...input}
          {...attributes}
          onChange={(event) => onChange(event.target.value)}
          className={cn(controlClasses, mono && 'font-mono')}
        />
      )}
    </FieldFrame>
  );
}

type PasswordFieldProps = ControlProps<'input', string> & {
  autoComplete: 'current-password' | 'new-password' | 'off';
};

export function PasswordField({ name, label, hint, onChange, ...input }: PasswordFieldProps) {
  const [revealed, setRevealed] = useState(false);
  return (
    <FieldFrame {...{ name, label, hint }}>
      {(attributes) => (
        <div className="relative">
          <input
            {...input}
            {...attributes}
            type={revealed ? 'text' : 'password'}
            spellCheck={false}
            onChange={(event) => onChange(event.target.value)}
            className={cn(controlClasses, 'pr-9')}
          />
          <IconButton
            icon={revealed ? EyeOff : Eye}
            label={revealed ? 'Hide characters' : 'Show characters'}
            onClick={() => setRevealed(!revealed)}
            className="absolute top-0.5 right-0.5"
          />
        </div>
      )}
    </FieldFrame>
  );
}

/** An empty field is null. */
export function NumberField({
  name,
  label,
  hint,
  value,
  onChange,
  ...input
}: ControlProps<'input', number | null>) {
  return (
    <FieldFrame {...{ name, label, hint }}>
      {(attributes) => (
        <input
          {...input}
          {...attributes}
          type="number"
          value={value ?? ''}
          onChange={({ target }) => onChange(target.value === '' ? null : target.valueAsNumber)}
          className={cn(controlClasses, 'tabular-nums')}
        />
      )}
    </FieldFrame>
  );
}

export function TextAreaField({
  name,
  label,
  hint,
  onChange,
  mono,
  ...textarea
}: ControlProps<'textarea', string> & { mono?: boolean }) {
  return (
    <FieldFrame {...{ name, label, hint }}>
      {(attributes) => (
        <textarea
          rows={4}
          spellCheck={!mono}
          {...textarea}
          {...attributes}
          onChange={(event) => onChange(event.target.value)}
          className={cn(controlClasses, 'h-auto py-1.5', mono && 'font-mono')}
        />
      )}
    </FieldFrame>
  );
}

type SelectFieldProps<Value extends string> = ControlProps<'select', Value> & {
  options: readonly Option<Value>[];
};

export function SelectField<Value extends string>({
  name,
  label,
  hint,
  onChange,
  options,
  ...select
}: SelectFieldProps<Value>) {
  return (
    <FieldFrame {...{ name, label, hint }}>
      {(attributes) => (
        <NativeSelect {...select} {...attributes} onChange={(event) => onChange(event.target.value as Value)}>
          {options.map((option) => (
            <option key={option.value} value={option.value} disabled={option.disabled}>
              {option.label}
            </option>
          ))}
        </NativeSelect>
      )}
    </FieldFrame>
  );
}

export function FileField({
  name,
  label,
  hint,
  onChange,
  multiple,
  required,
}: FieldProps<File[]> & { multiple?: boolean; required?: boolean }) {
  return (
    <FieldFrame {...{ name, label, hint }}>
      {(attributes) => (
        <input
          {...attributes}
          {...{ multiple, required }}
          type="file"
          onChange={({ target }) => onChange([...(target.files ?? [])])}
          className="w-full rounded-md text-muted file:mr-3 file:h-8 file:cursor-pointer file:rounded-md file:border file:border-line-strong file:bg-surface file:px-3 file:font-medium file:text-ink"
        />
      )}
    </FieldFrame>
  );
}
