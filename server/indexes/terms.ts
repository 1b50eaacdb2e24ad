import { LRUCache } from 'lru-cache';
import { stemmer } from 'stemmer';

/** Scripts that put no blanks between words. */
const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{sc=Thai}`;
const LETTER = String.raw`[\p{L}\p{M}\p{N}_]`;
const WORD = new RegExp(
  `((?:(?=${LETTER})[${UNSPACED}]){1,500})|(?:(?![${UNSPACED}])${LETTER}){1,100}`,
  'gu',
);
const IDENTIFIER_PART = /\p{Lu}+(?!\p{Ll})\p{N}*|\p{Lu}?[^\p{Lu}_]+/gu;

const STOP_WORDS = new Set(
  `a an and any are as at be been by can could did do does for from has have how i if in into is it its
   me my of on or our should so than that the their then there these they this to was we were what
   when where which who why will with would you your`.split(/\s+/),
);

/** `parseHttpURL` and `parse_http_url` both give their three parts and the joined word. */
const termsOfWord = new LRUCache<string, string[]>({
  max: 100_000,
  memoMethod(word) {
    const unaccented = word.normalize('NFKD').replace(/[\u0300-\u036f]/g, '');
    const parts = (unaccented.match(IDENTIFIER_PART) ?? []).map((part) => part.toLowerCase());
    const terms = parts.length > 1 ? [...parts, parts.join('')] : parts;
    // Compatibility forms can unfold into marks and blanks, which would split a term.
    return terms.map((term) => stemmer(term.replace(/[^\p{L}\p{M}\p{N}]/gu, ''))).filter(Boolean);
  },
});

const pairsOf = (characters: string[]) => characters.slice(1).map((second, at) => characters[at] + second);

/** A text's index terms. Unspaced scripts give each character and each pair of neighbours. */
export function indexTerms(text: string): string[] {
  const terms: string[] = [];
  for (const [word, unspaced] of text.matchAll(WORD)) {
    const characters = unspaced && [...unspaced.normalize('NFKC')];
    terms.push(...(characters ? [...characters, ...pairsOf(characters)] : termsOfWord.memo(word)));
  }
  return terms;
}

const MAX_QUERY_TERMS = 48;

export function queryTerms(query: string): string[] {
  const words = [...query.matchAll(WORD)];
  const telling = words.filter(([word]) => !STOP_WORDS.has(word.toLowerCase()));
  const terms = (telling.length > 0 ? telling : words).flatMap(([word, unspaced]) => {
    if (!unspaced) return termsOfWord.memo(word);
    const characters = [...unspaced.normalize('NFKC')];
    return characters.length > 1 ? pairsOf(characters) : characters;
  });
  return [...new Set(terms)].slice(0, MAX_QUERY_TERMS);
}
