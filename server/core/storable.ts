// What both databases hold alike. PostgreSQL is the stricter: it takes neither NUL nor a lone surrogate,
// and an entry of one of its indexes has 2,704 bytes.
import { isPlainObject } from 'es-toolkit';
import { sha256 } from './ids';
import { LIMITS } from './limits';
import { printable, storableText } from './text';

/** The years 1 to 9999, which are also those that ISO 8601 writes with four digits. */
export const TIME_RANGE = {
  earliest: new Date('0001-01-01T00:00:00.000Z'),
  latest: new Date('9999-12-31T23:59:59.999Z'),
};

/** Cuts text that is too long for an index, and ends it in a digest of the whole, so that it stays distinct. */
export function fitKey(text: string, mostBytes: number) {
  if (Buffer.byteLength(text) <= mostBytes) return text;
  const ending = `…${sha256(text).slice(0, 16)}`;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(mostBytes - Buffer.byteLength(ending)));
  return text.slice(0, read) + ending;
}

/** A parent's name is cut like a class's own, so that the hierarchy still joins them. */
export const storableClassName = (name: string | undefined) =>
  name ? fitKey(storableText(name), LIMITS.classNameUtf8) : null;

/** A copy of JSON that quotes a sender, with every key and string printable. */
export function printableJson<Json>(value: Json): Json {
  if (typeof value === 'string') return printable(value) as Json;
  if (Array.isArray(value)) return value.map(printableJson) as Json;
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(printableJson)) as Json;
}
