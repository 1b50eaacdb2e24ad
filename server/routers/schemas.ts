import { z } from 'zod';
import { plainText } from '@/server/core/names';
import { TIME_RANGE } from '@/server/core/storable';

/** A time in an answer. */
export const instant = z
  .date()
  .transform((date) => date.toISOString())
  .pipe(z.iso.datetime());

/** A time in a request. */
export const isoTime = z.iso
  .datetime({ offset: true, error: 'must be a time such as 2027-01-31T12:00:00Z' })
  .transform((text) => new Date(text))
  .refine(
    (time) => time >= TIME_RANGE.earliest && time <= TIME_RANGE.latest,
    'must be in the years 1 to 9999 in UTC',
  );

export const byId = z.object({ id: plainText(100) });

export const paged = (largest = 200, usual = 50) => ({
  cursor: plainText(2000).optional().describe('The nextCursor of the page before.'),
  limit: z.int().min(1).max(largest).default(usual),
});

export const listOf = <Item extends z.ZodType>(item: Item) => z.object({ items: z.array(item) });

export const pageOf = <Item extends z.ZodType>(item: Item) =>
  listOf(item).extend({ nextCursor: z.string().nullable() });

export const done = z.object({ ok: z.literal(true) });
export const DONE = { ok: true } as const;

/** A one-time link, shown once. */
export const newLinkOutput = z.object({ url: z.string(), expiresAt: instant });

// Not z.boolean(), which the REST door would make take "false" for true.
export const flag = z.literal([true, false]).optional();

export const httpUrl = z
  .url({ protocol: /^https?$/, error: 'must be an http or https URL', abort: true })
  .max(2000)
  .refine((url) => !new URL(url).username && !new URL(url).password, 'must not hold a user name or password');
