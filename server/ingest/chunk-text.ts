import { sortBy, uniq } from 'es-toolkit';
import { languageOf } from '@/server/core/languages';
import type { TokenWindow } from '@/server/core/split';
import { lineBreaksIn } from '@/server/core/text';
import { grammarFor } from './code/grammars';
import type { Definition } from './code/outline';
import { codeSections } from './code/sections';
import { markdownSections } from './markdown';
import { readCapped, Unreadable } from './reader/reader';
import type { Section } from './section';
import { splitByLines } from './split-lines';

export interface Structure {
  sections: Section[];
  definitions?: Definition[];
}

export interface TextChunk extends Section {
  lineStart: number;
  lineEnd: number;
  /** The names whose definitions start in it. Undefined outside source code. */
  defines: string[] | undefined;
}

const MAX_NAME_CHARACTERS = 200;
/** Markdown up to this size cannot cost much, so it is spared the trip to the reader. */
const HARMLESS_CHARACTERS = 100_000;

export const unstructured = (text: string): Structure => ({ sections: [{ name: '', text }] });

/** Structure is a help, not a need: a file that defeats its parser is still indexed, as plain text. */
export const unlessUnreadable = <Result>(reading: Promise<Result>) =>
  reading.catch((error) => {
    if (error instanceof Unreadable) return undefined;
    throw error;
  });

export async function byHeading(text: string): Promise<Structure> {
  if (text.length <= HARMLESS_CHARACTERS) return { sections: markdownSections(text) };
  const sections = await unlessUnreadable(readCapped('markdownSections', text));
  return sections ? { sections } : unstructured(text);
}

export async function structureOf(path: string, text: string, window: TokenWindow): Promise<Structure> {
  if (languageOf(path) === 'markdown') return byHeading(text);
  const grammar = grammarFor(path, text);
  if (!grammar) return unstructured(text);
  const definitions = (await unlessUnreadable(readCapped('outline', grammar, text))) ?? [];
  return { sections: codeSections(text, definitions, window), definitions };
}

const namesOf = ({ name, kind, className }: Definition) =>
  kind === 'method' ? [name, `${className}.${name}`] : [name];

/** Cuts sections into pieces that fit the model. Only blank stretches are left out. */
export function* chunksOf(
  { sections, definitions }: Structure,
  window: TokenWindow,
  firstLine = 1,
): Generator<TextChunk> {
  const ahead = sortBy(definitions?.filter(({ isHome }) => isHome) ?? [], ['nameAt']).reverse();
  let line = firstLine;
  let offset = 0;
  for (const section of sections) {
    const name = section.name.slice(-MAX_NAME_CHARACTERS).toWellFormed();
    for (const text of splitByLines(section.text, window)) {
      offset += text.length;
      const inside = ahead.splice(ahead.findLastIndex(({ nameAt }) => nameAt >= offset) + 1);
      const defines = definitions && uniq(inside.reverse().flatMap(namesOf));
      const written = text.trimEnd();
      if (written !== '')
        yield { ...section, name, text, defines, lineStart: line, lineEnd: line + lineBreaksIn(written) };
      line += lineBreaksIn(text);
    }
  }
}
