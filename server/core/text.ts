// The console's upload shares this file, so it must not import from Node.
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

const SAMPLE = 8000;
const strictUtf8 = new TextDecoder('utf-8', { fatal: true });

const countIn = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

export const lineBreaksIn = (text: string) => countIn(text, /\n/g);

/** In UTF-16, every ASCII character has a zero byte, always on the same side. */
function utf16Order(sample: Uint8Array) {
  if (!sample.includes(0)) return undefined;
  const zerosAt = (side: number) => sample.filter((byte, at) => byte === 0 && at % 2 === side).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  if (Math.max(even, odd) <= Math.max(1, sample.length / 6, 10 * Math.min(even, odd))) return undefined;
  return odd > even ? 'utf-16le' : 'utf-16be';
}

/** UTF-8 or UTF-16 where the bytes show it. Otherwise a byte order mark decides, else Windows-1252. */
export function decodeText(bytes: Uint8Array): string {
  const utf16 = utf16Order(bytes.subarray(0, SAMPLE));
  try {
    return utf16 ? legacyHookDecode(bytes, utf16) : strictUtf8.decode(bytes);
  } catch {
    return legacyHookDecode(bytes, 'windows-1252');
  }
}

/** Text that every store and embedder accepts: well-formed, with no NUL and no byte order mark. */
export const storableText = (text: string) =>
  text
    .toWellFormed()
    .replace(/^\uFEFF+/, '')
    .replace(/\0+/g, ' ');

/** For quoting a sender in a message or a log, which every store takes: a NUL is spelt out. */
export const printable = (text: string) => text.toWellFormed().replaceAll('\0', '\\0');

/** A file's text as it would be had it been saved cleanly. DOS programs end a file with Ctrl-Z. */
export const cleanFileText = (text: string) =>
  storableText(text.endsWith('\x1a') ? text.slice(0, -1) : text).replace(/\r\r\n|\r\n?/g, '\n');

/** Whether decoded text came from a binary file. Stray NULs or colour codes alone do not make it one. */
export function looksBinary(text: string): boolean {
  const sample = text.slice(0, SAMPLE);
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being counted
  const strange = countIn(sample, /[\x01-\x08\x0e-\x19\x1c-\x1f\uFFFD]/g);
  const nuls = countIn(sample, /\0/g);
  return strange > (sample.length - nuls) * (nuls > 0 ? 0.01 : 0.3);
}

/** Whether text is UTF-16 or UTF-32 that was decoded as something narrower, which leaves NULs between letters. */
export function looksWide(text: string): boolean {
  const sample = text.slice(0, SAMPLE);
  if (!sample.includes('\0')) return false;
  const besideBlanks = !sample.includes('\0\0') && countIn(sample, /\0\s|\s\0/g) > countIn(sample, /\s/g) / 2;
  return besideBlanks || countIn(sample, /[\s!-~]\0{1,3}(?!\0)/g) > Math.max(1, sample.length / 5);
}

/**
 * Whether bytes that are not UTF-8 were wrongly taken for Windows-1252. Western text has its accents between
 * ASCII letters; other scripts, and damaged UTF-8, give runs of them.
 */
export function looksMisdecoded(bytes: Uint8Array, text: string): boolean {
  // Only a one-byte encoding gives as many characters as bytes.
  if (text.length !== bytes.length) return false;
  const beyondAscii = countIn(text, /\P{ASCII}/gu);
  const inRuns = (text.match(/\P{ASCII}{3,}|[ÂÃ]\P{ASCII}/gu) ?? []).filter((run) => new Set(run).size > 1);
  return inRuns.join('').length > beyondAscii / 2 || beyondAscii > Math.max(6, text.length / 3);
}
