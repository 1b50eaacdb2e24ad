import { z } from 'zod';

// Narrow enough that a number falls into it in one unit at most.
const [EARLIEST, LATEST] = [Date.UTC(1990, 0), Date.UTC(2200, 0)];
/** Of seconds, milliseconds, microseconds and nanoseconds. */
const MILLISECONDS = [1000, 1, 1e-3, 1e-6];

const isoTime = z.union([z.iso.datetime({ offset: true }), z.iso.date()]);

function candidatesFor(sent: unknown): number[] {
  if (typeof sent === 'number') return MILLISECONDS.map((unit) => Math.round(sent * unit));
  if (typeof sent !== 'string') return [];
  if (/^\d+(\.\d+)?$/.test(sent)) return candidatesFor(Number(sent));
  const iso = isoTime.safeParse(sent.replace(' ', 'T')).data;
  return iso ? [Date.parse(iso)] : [];
}

/** A time in a bundle. One whose meaning would be a guess, such as 01/02/2026 or a clock time with no zone, is refused. */
export const bundleTime = z.unknown().transform((sent, context) => {
  const time = candidatesFor(sent).find((candidate) => candidate >= EARLIEST && candidate < LATEST);
  if (time !== undefined) return new Date(time);
  const found = JSON.stringify(sent)?.slice(0, 40) ?? 'missing';
  context.addIssue(
    `must be a time from 1990 to 2199, as seconds or milliseconds since 1970 or like 2026-01-31T12:00:00Z, and is ${found}`,
  );
  return z.NEVER;
});
