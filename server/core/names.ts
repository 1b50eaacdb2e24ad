// A namespace import lets the CLI's bundle leave out what it does not use of zod.
import * as z from 'zod';
import { LIMITS } from './limits';
import { printable } from './text';

/** Text that every database and terminal takes as it is. */
export const plainText = (maxLength: number) =>
  z
    .string()
    .min(1, 'must not be empty')
    .max(maxLength, { error: `must be at most ${maxLength} characters`, abort: true })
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

export const utf8Length = (text: string) => new TextEncoder().encode(text).length;

/** With its repo's slug, it has to fit into an entry of a PostgreSQL index. */
export const sourcePath = plainText(LIMITS.pathCharacters).refine(
  (path) => path.length * 3 <= LIMITS.pathUtf8 || utf8Length(path) <= LIMITS.pathUtf8,
  `must be at most ${LIMITS.pathUtf8} bytes in UTF-8`,
);

export const queryText = z
  .string()
  .max(LIMITS.queryCharacters, `must be at most ${LIMITS.queryCharacters} characters`)
  .regex(/\S/, 'must not be blank');

export const email = z.string().trim().toLowerCase().max(254).pipe(z.email('must be an email address'));

/** As `z.array`, for a list of any length: that makes an issue of every bad item, and this stops at the first. */
export const listUpToFault = <Item extends z.ZodType>(item: Item) =>
  z.custom<unknown[]>(Array.isArray, 'must be a list').transform((list, context) => {
    const items: z.output<Item>[] = [];
    for (const sent of list) {
      const { data, error } = item.safeParse(sent);
      if (error) {
        for (const { path, message } of error.issues)
          context.addIssue({ code: 'custom', path: [items.length, ...path], message });
        return z.NEVER;
      }
      items.push(data);
    }
    return items;
  });

const MESSAGE_CHARACTERS = 500;

/** One line that names each field and what is wrong with it. */
export const describeIssues = (error: z.ZodError) =>
  error.issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message))
    .map((issue) => printable(issue.slice(0, MESSAGE_CHARACTERS)))
    .join('; ');
