import { expect, test } from 'vitest';
import { leadingTerms } from './rarity';

const terms = ['function', 'tide', 'absent', 'ferry'];

test('common terms do not lead when rarer ones carry the query and find plenty', () => {
  expect(leadingTerms(terms, [9000, 200, 0, 150], 10_000, 60)).toEqual(['ferry', 'tide']);
});

test('every term leads when the rarer ones would find too little', () => {
  expect(leadingTerms(terms, [9000, 20, 0, 15], 10_000, 60)).toBeUndefined();
});

test('every term leads when they weigh alike', () => {
  expect(leadingTerms(terms, [1000, 1000, 0, 1000], 10_000, 60)).toBeUndefined();
});
