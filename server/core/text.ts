import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

// The console's upload shares this file, so it must not import from Node.
const strictUtf8 = new TextDecoder('utf-8', { fatal: true });

/** UTF-8 if it is valid. Otherwise the WHATWG decoder: a byte order mark decides, else Windows-1252. */
export function decodeText(bytes: Uint8Array): string {
  try {
    return strictUtf8.decode(bytes);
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

/** A file's text as it would be had it been saved cleanly. */
export const cleanFileText = (text: string) => storableText(text).replace(/\r\n?/g, '\n');

const SAMPLE_CHARACTERS = 8000;

/** Whether decoded text came from a binary file. Stray NULs or colour codes alone do not make it one. */
export function looksBinary(text: string): boolean {
  const sample = text.slice(0, SAMPLE_CHARACTERS);
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being counted
  const strange = sample.match(/[\x01-\x08\x0e-\x1a\x1c-\x1f\uFFFD]/g)?.length ?? 0;
  return strange > 0 && (sample.includes('\0') || strange > sample.length * 0.3);
}
