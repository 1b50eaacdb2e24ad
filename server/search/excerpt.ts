import { lineBreaksIn } from '@/server/core/text';
import { matchingWords, queryTerms } from '@/server/indexes/terms';
import type { ScoredChunk } from './search';

/** The server's own chunks are far shorter. A client's record can fill an agent's context by itself. */
const MAX_CHARACTERS = 6000;
const LEAD_IN = 500;

/** A hit as it is shown: the words that matched, and of a long record only the part at the first of them. */
function excerpt(chunk: ScoredChunk, terms: ReadonlySet<string>) {
  const matches = matchingWords(chunk.content, terms);
  if (chunk.content.length <= MAX_CHARACTERS) return { ...chunk, matches, truncated: false };
  const from = Math.max(0, chunk.content.indexOf(matches[0] ?? '') - LEAD_IN);
  const content = chunk.content.slice(from, from + MAX_CHARACTERS).toWellFormed();
  const lineStart = chunk.lineStart && chunk.lineStart + lineBreaksIn(chunk.content.slice(0, from));
  const lineEnd = lineStart && lineStart + lineBreaksIn(content.trimEnd());
  return { ...chunk, content, lineStart, lineEnd, matches, truncated: true };
}

export function excerpts(chunks: ScoredChunk[], query: string) {
  const terms = new Set(queryTerms(query));
  return chunks.map((chunk) => excerpt(chunk, terms));
}
