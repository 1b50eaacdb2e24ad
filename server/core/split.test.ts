import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitToFit } from './split';

test('pieces are well-formed, fit the window, and join into the text again', async () => {
  const fragment = fc.oneof(
    fc.constantFrom(' ', '\n', '\n\n', '. ', '🦀', '连接', 'word'),
    fc.string({ unit: 'grapheme' }),
  );
  const property = fc.property(fc.array(fragment, { maxLength: 300, size: 'max' }), (fragments) => {
    const text = fragments.join('');
    const pieces = [...splitToFit(text, { tokens: 20, count: () => 1 })];
    expect(pieces.join('')).toBe(text);
    for (const piece of pieces) {
      expect(piece.isWellFormed()).toBe(true);
      expect(piece.match(/[\p{L}\p{M}\p{N}]+|\S/gu)?.length ?? 0).toBeLessThanOrEqual(20);
    }
  });
  await fc.assert(property, { seed: 11 });
});
