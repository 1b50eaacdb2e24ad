import { counted } from '@/server/core/counted';

// One fixed locale: the console is in English, and server and browser must render the same text.
export const LOCALE = 'en-US';

export type Instant = Date | string | number;

const plain = new Intl.NumberFormat(LOCALE, { maximumFractionDigits: 1 });
const compact = new Intl.NumberFormat(LOCALE, { notation: 'compact', maximumFractionDigits: 1 });
const relative = new Intl.RelativeTimeFormat(LOCALE);
const exact = new Intl.DateTimeFormat(LOCALE, { dateStyle: 'medium', timeStyle: 'long', hourCycle: 'h23' });

export const formatNumber = (value: number) => plain.format(value);

export const formatCompact = (value: number) => compact.format(value);

export const formatMemories = (count: number) => counted(count, 'memory', 'memories');

export const formatHoldings = (held: { tenants: number; memories: number; chunks: number | null }) =>
  `${formatMemories(held.memories)} and ${counted(held.chunks ?? 0, 'chunk')} of ${counted(held.tenants, 'tenant')}`;

export function formatDuration(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  if (seconds < 0.1) return 'under 0.1 s';
  return seconds < 120 ? `${formatNumber(seconds)} s` : `${formatNumber(seconds / 60)} min`;
}

/** "24 hours", "7 days". */
export const formatHours = (hours: number) =>
  hours > 24 && hours % 24 === 0 ? counted(hours / 24, 'day') : counted(hours, 'hour');

const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), BYTE_UNITS.length - 1);
  return `${formatNumber(bytes / 1024 ** power)} ${BYTE_UNITS[power]}`;
}

/** In the reader's time zone, which is named. */
export const formatDateTime = (instant: Instant) => exact.format(new Date(instant));

const SECONDS_PER_UNIT = [
  ['year', 365 * 86_400],
  ['month', 30 * 86_400],
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

export function formatRelative(instant: Instant, now = Date.now()): string {
  const seconds = (new Date(instant).getTime() - now) / 1000;
  for (const [unit, length] of SECONDS_PER_UNIT) {
    if (Math.abs(seconds) >= length) return relative.format(Math.round(seconds / length), unit);
  }
  // A few seconds ahead is clock drift between server and browser, not the future.
  return seconds > 10 ? 'in under a minute' : 'just now';
}
