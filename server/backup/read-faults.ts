import { ZodError } from 'zod';
import { codeOf, messageOf } from '@/server/core/errors';
import { JsonTooLarge } from '@/server/core/json-limits';
import { describeIssues } from '@/server/core/names';
import { brokenConstraint } from '@/server/store/constraints';

/** Why a line cannot be read. `JSON.parse` would quote it, and whoever restores may not read content. */
export function causeOf(error: unknown): string {
  if (error instanceof ZodError) return describeIssues(error);
  if (error instanceof SyntaxError) return 'it is cut off, or is not JSON';
  if (error instanceof JsonTooLarge) return `it ${error.excess}`;
  if (codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA') return 'it is not UTF-8';
  return brokenConstraint(error) ?? messageOf(error);
}
