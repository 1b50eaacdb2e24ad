import { stemmer } from 'stemmer';

/** Scripts that put no blanks between words. */
const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{sc=Thai}`;
const LETTER = String.raw`[\p{L}\p{M}\p{N}_]`;
const WORD = new RegExp(`(?:(?=${LETTER})[${UNSPACED}]){1,500}|(?:(?![${UNSPACED}])${LETTER}){1,100}`, 'gu');
const UNSPACED_START = new RegExp(`^[${UNSPACED}]`, 'u');
const ASCII_WORD = /\w{1,100}/g;
const IDENTIFIER_PART = /\p{Lu}+(?!\p{Ll})\p{N}*|\p{Lu}?[^\p{Lu}_]+/gu;

const STOP_WORDS = new Set(
  `a an and any are as at be been by can could did do does for from has have how i if in into is it its
   me my of on or our should so than that the their then there these they this to was we were what
   when where which who why will with would you your`.split(/\s+/),
);

/** `parseHttpURL` and `parse_http_url` both give their three parts and the joined word. */
function stemParts(word: string) {
  const unaccented = word.normalize('NFKD').replace(/[\u0300-\u036f]/g, '');
  const parts = (unaccented.match(IDENTIFIER_PART) ?? []).map((part) => part.toLowerCase());
  const terms = parts.length > 1 ? [...parts, parts.join('')] : parts;
  // Compatibility forms can unfold into marks and blanks, which would split a term.
  return terms.map((term) => stemmer(term.replace(/[^\p{L}\p{M}\p{N}]/gu, ''))).filter(Boolean);
}

const MAX_KNOWN_WORDS = 50_000;
/** A plain map: keeping an LRU order cost more than all else in reading a known word. */
const knownWords = new Map<string, string[]>();

function termsOfWord(word: string) {
  let terms = knownWords.get(word);
  if (!terms) {
    if (knownWords.size === MAX_KNOWN_WORDS) knownWords.clear();
    terms = stemParts(word);
    knownWords.set(word, terms);
  }
  return terms;
}

/** Most text is ASCII, where the plain pattern finds the same words several times faster. */
const wordsIn = (text: string) => text.match(/\P{ASCII}/u.test(text) ? WORD : ASCII_WORD) ?? [];

const isUnspaced = (word: string) => word.charCodeAt(0) > 0x7f && UNSPACED_START.test(word);

const pairsOf = (characters: string[]) => characters.slice(1).map((second, at) => characters[at] + second);

/** Each character and each pair of neighbours, in an order that any part of the run shares. */
const termsOfRun = (run: string) =>
  [...run.normalize('NFKC')].flatMap((character, at, all) =>
    at > 0 ? [all[at - 1] + character, character] : character,
  );

export function indexTerms(text: string): string[] {
  const terms: string[] = [];
  for (const word of wordsIn(text)) terms.push(...(isUnspaced(word) ? termsOfRun(word) : termsOfWord(word)));
  return terms;
}

const MAX_QUERY_TERMS = 48;

export function queryTerms(query: string): string[] {
  const words: string[] = wordsIn(query);
  const telling = words.filter((word) => !STOP_WORDS.has(word.toLowerCase()));
  const terms = (telling.length > 0 ? telling : words).flatMap((word) => {
    if (!isUnspaced(word)) return termsOfWord(word);
    const characters = [...word.normalize('NFKC')];
    return characters.length > 1 ? pairsOf(characters) : characters;
  });
  return [...new Set(terms)].slice(0, MAX_QUERY_TERMS);
}

const MAX_MATCHING_WORDS = 20;

/** The words of a text, as it spells them, that give one of the terms. */
export function matchingWords(text: string, terms: ReadonlySet<string>): string[] {
  const words = new Set<string>();
  for (const word of wordsIn(text)) {
    if (words.size >= MAX_MATCHING_WORDS) break;
    if (isUnspaced(word)) for (const part of matchingParts(word, terms)) words.add(part);
    else if (termsOfWord(word).some((term) => terms.has(term))) words.add(word);
  }
  return [...words];
}

function matchingParts(run: string, terms: ReadonlySet<string>) {
  const characters = [...run];
  const isTerm = (from: number, length: number) =>
    from >= 0 &&
    terms.has(
      characters
        .slice(from, from + length)
        .join('')
        .normalize('NFKC'),
    );
  const kept = characters.map((character, at) =>
    isTerm(at, 1) || isTerm(at, 2) || isTerm(at - 1, 2) ? character : ' ',
  );
  return kept.join('').split(' ').filter(Boolean);
}
