'use client';

import {
  createContext,
  type ReactNode,
  type SubmitEvent,
  use,
  useEffect,
  useEffectEvent,
  useRef,
  useState,
} from 'react';
import { Callout } from './callout';
import { cn } from './cn';

/** The part of a tRPC client error that forms read. */
export interface FormError {
  message: string;
  data?: { fieldErrors?: Record<string, string> | null } | null;
}

const CurrentError = createContext<FormError | null>(null);

export function useFieldError(name: string): string | undefined {
  const message = use(CurrentError)?.data?.fieldErrors?.[name];
  // A refusal may start with the API's name for the field, which says nothing under that field.
  return message?.startsWith(`${name}: `) ? message.slice(name.length + 2) : message;
}

export interface FormProps {
  onSubmit: () => void;
  pending: boolean;
  error: FormError | null;
  onEdit?: () => void;
  id?: string;
  className?: string;
  children: ReactNode;
}

/** Shows each field error by the field of that name, and every other error at the top. */
export function Form({ onSubmit, pending, error, onEdit, id, className, children }: FormProps) {
  const ref = useRef<HTMLFormElement>(null);
  const [generalError, setGeneralError] = useState('');

  // Keyed on the text, so that a caller may build the error object while rendering.
  const signature = error && JSON.stringify([error.message, error.data?.fieldErrors]);
  const placeError = useEffectEvent(() => {
    const form = ref.current;
    if (!form || !error) return;
    setGeneralError(messageWithoutField(error, form));
    form.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus();
  });
  useEffect(() => {
    if (signature) placeError();
    else setGeneralError('');
  }, [signature]);

  function submit(event: SubmitEvent) {
    event.preventDefault();
    // React would bubble this to a form that the surrounding dialog was opened from.
    event.stopPropagation();
    if (!pending) onSubmit();
  }

  return (
    // POST keeps a password out of the URL if the form is sent before its script has loaded.
    <form
      ref={ref}
      id={id}
      method="post"
      onSubmit={submit}
      onChange={onEdit}
      className={cn('flex flex-col gap-4', className)}
    >
      {generalError && (
        <div ref={scrollIntoView} className="scroll-mt-4">
          <Callout tone="danger" role="alert">
            {generalError}
          </Callout>
        </div>
      )}
      <CurrentError value={error}>{children}</CurrentError>
    </form>
  );
}

function scrollIntoView(element: HTMLElement | null) {
  element?.scrollIntoView({ block: 'nearest' });
}

function messageWithoutField(error: FormError, form: HTMLFormElement): string {
  const fieldErrors = Object.entries(error.data?.fieldErrors ?? {});
  if (fieldErrors.length === 0) return error.message || 'The request failed.';
  return fieldErrors
    .filter(([name]) => !form.elements.namedItem(name))
    .map(([name, message]) => `${name}: ${message}`)
    .join('; ');
}
