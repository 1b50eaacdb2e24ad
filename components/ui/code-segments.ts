import { escapeRegExp } from 'es-toolkit';
import type { Token } from './highlighter';

interface Segment extends Token {
  /** Offset in the line. */
  start: number;
  marked: boolean;
}

/** Matches any of the words literally, the longest first. */
export function wordPattern(words: readonly string[]): RegExp | undefined {
  const alternatives = words
    .filter((word) => word.trim())
    .toSorted((a, b) => b.length - a.length)
    .map(escapeRegExp);
  return alternatives.length > 0 ? new RegExp(alternatives.join('|'), 'gi') : undefined;
}

/** Cuts tokens wherever a match starts or ends, since one match can span several tokens. */
export function toSegments(tokens: readonly Token[], pattern: RegExp | undefined): Segment[] {
  const line = tokens.map((token) => token.text).join('');
  const marked = new Array<boolean>(line.length).fill(false);
  for (const match of pattern ? line.matchAll(pattern) : []) {
    marked.fill(true, match.index, match.index + match[0].length);
  }

  const segments: Segment[] = [];
  let start = 0;
  for (const { text, color } of tokens) {
    const tokenEnd = start + text.length;
    while (start < tokenEnd) {
      let end = start + 1;
      while (end < tokenEnd && marked[end] === marked[start]) end++;
      segments.push({ text: line.slice(start, end), color, start, marked: marked[start] === true });
      start = end;
    }
  }
  return segments;
}
