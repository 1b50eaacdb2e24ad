import { sumBy } from 'es-toolkit';
import { documentFormat, readText, reasonToSkip } from '@/server/core/file-reading';
import { languageOf } from '@/server/core/languages';
import type { TokenWindow } from '@/server/core/split';
import { cleanFileText } from '@/server/core/text';
import { byHeading, type Structure, structureOf, unlessUnreadable } from './chunk-text';
import { CAPS } from './reader/protocol';
import { readCapped, Unreadable } from './reader/reader';

/** `hasLines` is false for text drawn out of a document, whose lines are not the file's. */
export type RawFile = (Structure & { hasLines: boolean }) | { reason: string };

/** Gives text without its secrets. `place` says where in a document it stands, since lines cannot. */
export type Mask = (text: string, place?: string) => string;

const EXTRACTED = 'its text';

function refuseLong(texts: string[]) {
  if (sumBy(texts, ({ length }) => length) > CAPS.textCharacters)
    throw new Unreadable(`it holds more than ${CAPS.textCharacters.toLocaleString('en')} characters`);
}

async function readHeaded(text: string, mask: Mask): Promise<RawFile> {
  refuseLong([text]);
  if (!text.trim()) return { reason: 'it holds no text' };
  return { ...(await byHeading(mask(cleanFileText(text), EXTRACTED))), hasLines: false };
}

async function readPdf(bytes: Uint8Array, mask: Mask): Promise<RawFile> {
  const pages = await readCapped('pdfPages', bytes);
  if (!pages) return { reason: 'it needs a password' };
  refuseLong(pages);
  if (!pages.some((page) => page.trim())) return { reason: 'it holds no text, and scans are not read' };
  const sections = pages.map((page, at) => ({
    name: `Page ${at + 1}`,
    text: `${mask(cleanFileText(page), `page ${at + 1}`)}\n`,
  }));
  return { sections, hasLines: false };
}

async function readDecoded(path: string, content: string, window: TokenWindow, mask: Mask): Promise<RawFile> {
  const text = cleanFileText(content);
  const shown = languageOf(path) === 'html' ? await unlessUnreadable(readCapped('htmlText', text)) : '';
  // A page that shows no text is an application's shell, and is worth more as source.
  if (shown?.trim()) return readHeaded(shown, mask);
  return { ...(await structureOf(path, mask(text), window)), hasLines: true };
}

/** Turns what a raw entry holds into sections without secrets, or says why it is skipped. */
export async function readRawFile(
  path: string,
  content: string | Uint8Array,
  window: TokenWindow,
  mask: Mask,
): Promise<RawFile> {
  if (typeof content === 'string') {
    const reason = documentFormat(path, Buffer.from(content.slice(0, 1024)))
      ? 'it was sent as text; send a document with "encoding": "base64"'
      : reasonToSkip(path, content);
    return reason ? { reason } : readDecoded(path, content, window, mask);
  }
  const format = documentFormat(path, content);
  if (format === 'pdf') return readPdf(content, mask);
  if (format === 'docx') return readHeaded(await readCapped('docxText', content), mask);
  const reading = readText(path, content);
  return 'reason' in reading ? reading : readDecoded(path, reading.content, window, mask);
}
