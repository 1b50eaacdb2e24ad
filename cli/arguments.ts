import { InvalidArgumentError } from 'commander';
import { DAY_MS, fromNow, HOUR_MS } from '@/server/core/time';

export function wholeNumber(text: string) {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

/** For a flag that may be given several times. */
export const repeated = (value: string, earlier: string[] = []) => [...earlier, value];

/** Commander turns a parser's null into an empty string, so "no limit" travels as a word. */
export const NONE = 'none';
export const orNull = <Value>(value: Value | typeof NONE) => (value === NONE ? null : value);

export const wholeNumberOrNone = (text: string) => (text === NONE ? NONE : wholeNumber(text));

export function expiry(text: string) {
  if (text === 'never') return NONE;
  const [, count, unit] = /^(\d{1,5})([hd])$/.exec(text) ?? [];
  const time = count
    ? fromNow(Number(count) * (unit === 'd' ? DAY_MS : HOUR_MS))
    : new Date(/^\d{4}-/.test(text) ? text : '');
  if (Number.isNaN(time.getTime()))
    throw new InvalidArgumentError('It must be like 90d, 12h or 2027-12-31, or "never".');
  return time.toISOString();
}

/** The zone is required, because a restore to the wrong hour removes memories. */
export function pastTime(text: string) {
  if (!/(Z|[+-]\d\d:\d\d)$/.test(text) || Number.isNaN(Date.parse(text)))
    throw new InvalidArgumentError('It must be a time with its zone, like 2027-01-31T12:00Z.');
  return new Date(text).toISOString();
}
