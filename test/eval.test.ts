import { expect, test } from 'vitest';
import { readBeir } from '@/bench/eval/beir';
import { judge } from '@/bench/eval/metrics';
import { folderWith } from './support/folders';

const setWith = (qrels) =>
  folderWith({
    'corpus.jsonl': '\uFEFF{"_id": 1, "title": "Tide", "text": "High."}\r\n\r\n',
    'queries.jsonl': '{"_id": "q", "text": "water"}\n{"_id": "unjudged", "text": "ice"}',
    'qrels/test.tsv': qrels,
  });

test('nDCG has linear gain and counts relevant documents that were missed', () => {
  const { ndcg, reciprocalRank } = judge(['x', 'b'], new Map(Object.entries({ a: 3, b: 1 })));
  expect(ndcg).toBeCloseTo(0.6309 / 3.6309, 4);
  expect(reciprocalRank).toBe(0.5);
});

test.each([
  'q\t1\t2',
  'query-id\tcorpus-id\tscore\r\nq\t1\t2\r\n',
  'score\tnote\tquery-id\tcorpus-id\n2\t\tq\t1',
])('judgements are read from %j', (qrels) => {
  expect(readBeir(setWith(qrels))).toEqual({
    documents: new Map([['1', 'Tide\n\nHigh.']]),
    queries: [{ text: 'water', gains: new Map([['1', 2]]) }],
  });
});

test('a bad judgement is named by its file and line', () => {
  expect(() => readBeir(setWith('q\t1\t2\nq\t1\tN/A'))).toThrow(/test\.tsv, line 2: the score "N\/A"/);
});
