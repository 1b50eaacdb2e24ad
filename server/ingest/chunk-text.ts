import { splitToFit, type TokenWindow } from '@/server/core/split';
import { isMarkdown, markdownSections } from './markdown';

export interface TextChunk {
  /** The Markdown headings above it, or empty. */
  heading: string;
  content: string;
  lineStart: number;
  lineEnd: number;
}

const MAX_HEADING_CHARACTERS = 200;

const lineBreaksIn = (text: string) => text.split('\n').length - 1;

/** Cuts a file by its structure into pieces that fit the model. Only blank stretches are left out. */
export function* chunkText(
  path: string,
  text: string,
  window: TokenWindow,
  firstLine = 1,
): Generator<TextChunk> {
  let line = firstLine;
  for (const section of isMarkdown(path) ? markdownSections(text) : [{ headings: [], text }]) {
    const heading = section.headings.join(' > ').slice(-MAX_HEADING_CHARACTERS).toWellFormed();
    for (const content of splitToFit(section.text, window)) {
      const written = content.trimEnd();
      if (written !== '') yield { heading, content, lineStart: line, lineEnd: line + lineBreaksIn(written) };
      line += lineBreaksIn(content);
    }
  }
}
