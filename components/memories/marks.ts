import { uniq, words } from 'es-toolkit';
import { stemmer } from 'stemmer';

/** Marks match inside words, so these would light up half of any passage. */
const FILLER =
  /^([a-z]{1,2}|and|are|can|does|for|from|has|how|not|that|the|this|was|what|when|where|which|who|why|with)$/;
const SHORTEST_STEM = 4;

/** What to mark in a memory, whose hits name no matches: the query's telling words, and their stems. */
export function marksFor(query: string): string[] {
  const all = words(query.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')).map((word) => word.toLowerCase());
  const telling = all.filter((word) => !FILLER.test(word));
  const stems = telling.map((word) => stemmer(word)).filter(({ length }) => length >= SHORTEST_STEM);
  return uniq(telling.length > 0 ? [...telling, ...stems] : all);
}
