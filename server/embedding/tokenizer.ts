import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { memoize } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import { estimateTokens, type TokenWindow } from '@/server/core/split';
import type { WindowSpec } from './embedder';

export const loadTokenizer = memoize((folder: string) => {
  const read = (name: string) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
  return new Tokenizer(read('tokenizer.json'), read('tokenizer_config.json'));
});

/** WordPiece never joins across blanks or marks, so words are counted once each and added up. */
const wordCounter = memoize((folder: string) => {
  const counts = new LRUCache<string, number>({
    max: 200_000,
    memoMethod: (word) => loadTokenizer(folder).encode(word, { add_special_tokens: false }).ids.length,
  });
  return (word: string) => counts.memo(word);
});

/** The model adds one token at each end. */
const SPECIAL_TOKENS = 2;

export const tokenWindow = ({ tokens, tokenizerFolder }: WindowSpec): TokenWindow => ({
  tokens: tokens - SPECIAL_TOKENS,
  count: tokenizerFolder ? wordCounter(tokenizerFolder) : estimateTokens,
});
