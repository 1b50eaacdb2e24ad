'use client';

import { type ReactNode, useId } from 'react';
import { cn } from './cn';
import { useFieldError } from './form';

export interface FieldProps<Value> {
  /** The API's name for this input, which is how its error finds the field. */
  name: string;
  label: string;
  value: Value;
  onChange: (value: Value) => void;
  hint?: ReactNode;
}

/** As opposed to a file name or a slug, whose case matters. */
const STARTS_WITH_WORD = /^[a-z]+ /;

type Description = Pick<FieldProps<unknown>, 'name' | 'hint'>;

/** A field's hint and error, and the attributes that tie a control to them. */
export function useFieldNotes({ name, hint }: Description) {
  const notesId = useId();
  const error = useFieldError(name);
  const hasNotes = Boolean(hint || error);

  return {
    attributes: {
      name,
      'aria-invalid': error ? true : undefined,
      'aria-describedby': hasNotes ? notesId : undefined,
    },
    notes: hasNotes && (
      <div id={notesId} className="wrap-anywhere flex flex-col gap-1 text-xs">
        {error && (
          <p
            role="alert"
            className={cn(
              'font-medium text-danger',
              STARTS_WITH_WORD.test(error) && 'first-letter:uppercase',
            )}
          >
            {error}
          </p>
        )}
        {hint && <div className="text-muted">{hint}</div>}
      </div>
    ),
  };
}

interface FieldFrameProps extends Description {
  label: string;
  children: (attributes: ReturnType<typeof useFieldNotes>['attributes'] & { id: string }) => ReactNode;
}

export function FieldFrame({ label, children, ...description }: FieldFrameProps) {
  const id = useId();
  const { attributes, notes } = useFieldNotes(description);
  return (
    <div className="flex min-w-0 flex-col gap-1.5 text-ink">
      <label htmlFor={id} className="wrap-anywhere font-medium">
        {label}
      </label>
      {children({ id, ...attributes })}
      {notes}
    </div>
  );
}
