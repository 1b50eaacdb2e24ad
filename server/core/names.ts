// A namespace import lets the CLI's bundle leave out what it does not use of zod.
import * as z from 'zod';
import { LIMITS } from './limits';

/** Text that every database and terminal takes as it is. */
export const plainText = (maxLength: number) =>
  z
    .string()
    .min(1, 'must not be empty')
    .max(maxLength, `must be at most ${maxLength} characters`)
    .refine((text) => text.isWellFormed() && !text.includes('\0'), 'must be well-formed text without NUL');

export const displayName = z
  .string()
  .trim()
  .pipe(plainText(100))
  .refine((text) => !/\p{Cc}/u.test(text), 'must not hold control characters');

export const tenantSlug = z
  .string()
  .regex(
    /^[a-z0-9](?:[a-z0-9-]{0,62}[a-z0-9])?$/,
    'must be 1 to 64 of a-z, 0-9 and hyphens, with no hyphen at either end',
  );

/** A URL's user part, `user:password@host`, or a secret in a query string. */
const CREDENTIALS =
  /:\/\/[^/]*@|^(\w+:\/\/)?[^/@:]+:(?!\/\/|\d+\/)[^@]+@|[?&][\w-]*(token|password|secret|key)=/i;

export const repoSlug = plainText(LIMITS.repoSlugCharacters).refine(
  (slug) => !CREDENTIALS.test(slug),
  'must not hold credentials',
);

export const sourcePath = plainText(LIMITS.pathCharacters);

export const queryText = z
  .string()
  .max(LIMITS.queryCharacters, `must be at most ${LIMITS.queryCharacters} characters`)
  .regex(/\S/, 'must not be blank');

export const email = z.string().trim().toLowerCase().max(254).pipe(z.email('must be an email address'));

/** One line that names each field and what is wrong with it. */
export const describeIssues = (error: z.ZodError) =>
  error.issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message))
    .join('; ');
