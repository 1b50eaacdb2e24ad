/** A model's input limit, and how many tokens a word or a single mark takes of it. */
export interface TokenWindow {
  tokens: number;
  count: (word: string) => number;
}

/** Tokenizers read a long unknown run as one token, so tokens alone do not bound a piece. */
const MAX_CHARACTERS_PER_TOKEN = 10;
/** A better cut is not worth a piece emptier than this. */
export const MIN_FILL = 0.4;

/** A word, a mark or a line break with the blanks before it. Never ends inside a surrogate pair. */
const ATOM = /[^\S\n]{0,100}(?:([\p{L}\p{M}\p{N}]{1,100}|\S)|\n)|[^\S\n]{1,100}/uy;

/** The share of the window that a text takes. */
export const fillOf = (tokens: number, characters: number, window: TokenWindow) =>
  Math.max(tokens, characters / MAX_CHARACTERS_PER_TOKEN) / window.tokens;

export function countTokens(text: string, window: TokenWindow): number {
  let tokens = 0;
  ATOM.lastIndex = 0;
  for (let atom = ATOM.exec(text); atom; atom = ATOM.exec(text))
    tokens += atom[1] ? window.count(atom[1]) : 0;
  return tokens;
}

/** Length is looked at first, so that a long text is not counted. */
export const fits = (text: string, window: TokenWindow) =>
  fillOf(0, text.length, window) <= 1 && countTokens(text, window) <= window.tokens;

/** How natural it is to start a new piece at `at`: between top-level blocks is best, inside a word worst. */
export function cutQuality(text: string, at: number): number {
  const before = text.charAt(at - 1);
  const after = text.charAt(at);
  if (after === '\n') return 0;
  const blankFollows = after === ' ' || after === '\t';
  if (before === '\n') return text.charAt(at - 2) !== '\n' ? 4 : blankFollows ? 5 : 6;
  if ('。！？'.includes(before) || (blankFollows && '.!?'.includes(before))) return 3;
  return blankFollows || before === ',' || before === ';' ? 2 : 1;
}

function endOfPiece(text: string, start: number, window: TokenWindow): number {
  let tokens = 0;
  let best = { at: start, quality: -1 };
  let end = start;
  ATOM.lastIndex = start;
  for (let atom = ATOM.exec(text); atom; atom = ATOM.exec(text)) {
    tokens += atom[1] ? window.count(atom[1]) : 0;
    const fill = fillOf(tokens, ATOM.lastIndex - start, window);
    if (fill > 1 && end > start) return best.quality < 0 ? end : best.at;
    end = ATOM.lastIndex;
    const quality = fill < MIN_FILL ? -1 : cutQuality(text, end);
    if (quality >= Math.max(best.quality, 0)) best = { at: end, quality };
  }
  return text.length;
}

/** Cuts text into pieces that each fit the window. Joined, they are the text again. */
export function* splitToFit(text: string, window: TokenWindow): Generator<string> {
  for (let start = 0; start < text.length;) {
    const end = endOfPiece(text, start, window);
    yield text.slice(start, end);
    start = end;
  }
}

/** For a model whose tokenizer is not at hand. Errs towards too many. */
export const estimateTokens = (word: string) =>
  /^\w+$/.test(word) ? Math.ceil(word.length / 3) : word.length;
