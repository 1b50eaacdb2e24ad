import { printable } from './text';

export type RefusalCode =
  | 'BAD_REQUEST'
  | 'UNAUTHORIZED'
  | 'FORBIDDEN'
  | 'NOT_FOUND'
  | 'CONFLICT'
  | 'PAYLOAD_TOO_LARGE'
  | 'UNSUPPORTED_MEDIA_TYPE'
  | 'TOO_MANY_REQUESTS'
  | 'SERVICE_UNAVAILABLE';

interface RefusalDetails {
  /** Messages by input field, for forms. */
  fieldErrors?: Record<string, string>;
  retryAfterSeconds?: number;
}

/** An error whose message is meant for the caller. Every other error is masked at the doors. */
export class Refusal extends Error {
  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly details: RefusalDetails = {},
  ) {
    super(message);
  }
}

/** Takes no id, so that a foreign thing and an unknown one get the very same answer. */
export const notFound = (noun: string) => new Refusal('NOT_FOUND', `No such ${noun}.`);

export const badField = (field: string, message: string, code: RefusalCode = 'BAD_REQUEST') =>
  new Refusal(code, message, { fieldErrors: { [field]: message } });

/** Stops the server from starting. Its message is printed as one line, with no stack. */
export class StartupError extends Error {}

/** Messages quote files and other servers, and are stored. */
export const messageOf = (error: unknown) =>
  printable(error instanceof Error ? error.message : String(error));

export const codeOf = (error: unknown) =>
  error instanceof Error && 'code' in error ? String(error.code) : undefined;
