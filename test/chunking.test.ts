import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { countTokens, estimateTokens } from '@/server/core/split';
import { prepareFile } from '@/server/ingest/prepare';
import { ROOT } from './support/server';

const WINDOW = { tokens: 254, count: estimateTokens };

async function cut(sourcePath, content, window = WINDOW) {
  const key = { repoSlug: 'repo', sourcePath };
  const pieces = [{ form: 'raw', sent: { ...key, content }, fileIndex: 0, chunkIndex: 0 }];
  const { chunks, errors } = await prepareFile({ ...key, pieces, spoiled: false }, 'acme', window);
  expect(errors).toEqual([]);
  return chunks;
}

const textOf = (chunks) => chunks.map(({ content }) => content).join('');
const label = ({ kind, name, className, extends: parent }) =>
  [kind, name, className !== name && className && `of ${className}`, parent && `< ${parent}`]
    .filter(Boolean)
    .join(' ');

/** Enough to keep a definition from being merged. */
const BODY = 'report(first_reading, second_reading, third_reading, fourth_reading, fifth_reading)';
const TIDE = ['class Spring < Tide', 'method height of Spring < Tide'];

test.each([
  [
    'a.ts',
    `export class Spring<T> extends sea.Tide<T> implements Flow {\n  @cached()\n  height() { ${BODY} }\n}\nexport const ebb = async () => { ${BODY} };\n`,
    [...TIDE, 'function ebb'],
  ],
  ['a.mjs', 'exportAll({\n  ebb: () => ebb,\n});\n', ['code a.mjs']],
  ['a.tsx', `const Chart = memo(() => <p>{${BODY}}</p>);\n`, ['function Chart']],
  [
    'a.js',
    `class Spring extends Tide {\n  height = () => { ${BODY} }\n}\nBuoy.prototype.bob = function () { ${BODY} };\n`,
    [...TIDE, 'method bob of Buoy'],
  ],
  [
    'a.py',
    `class Spring(sea.Tide, metaclass=M):\n    @cached\n    def height(self):\n        ${BODY}\n\ndef höhe():\n    ${BODY}\n`,
    [...TIDE, 'function höhe'],
  ],
  [
    'a.go',
    `package sea\n\ntype Spring struct {\n\t*Tide\n}\n\nfunc (s *Spring[T]) Height() { ${BODY} }\n`,
    ['struct Spring < Tide', 'method Height of Spring'],
  ],
  [
    'a.rs',
    `trait Spring: Tide {}\nimpl<T> Flow for Buoy<T> {\n    /// Metres.\n    fn height() { ${BODY}; }\n}\n`,
    ['interface Spring < Tide', 'impl Buoy', 'method height of Buoy'],
  ],
  [
    'A.java',
    `class Spring extends Tide<T> implements Flow {\n  @Override\n  int height() { ${BODY}; }\n}\n`,
    TIDE,
  ],
  [
    'A.cs',
    `namespace Sea;\nclass Spring : Tide, IFlow {\n  int height() { ${BODY}; }\n}\nclass Buoy : IFlow {}\n`,
    [...TIDE, 'class Buoy'],
  ],
  [
    'a.cpp',
    `template <class T>\nclass Spring : public sea::Tide<T> {\n  int height() { ${BODY}; }\n};\nint &Buoy::bob() { ${BODY}; }\n`,
    [...TIDE, 'method bob of Buoy'],
  ],
  [
    'a.c',
    `typedef struct {\n  int metres;\n} tide;\nstatic char *\nheight(struct buoy *b) { ${BODY}; }\n`,
    ['type tide', 'function height'],
  ],
  ['a.rb', `class Spring < Sea::Tide\n  def self.height\n    ${BODY}\n  end\nend\n`, TIDE],
  ['a.php', `<?php\nclass Spring extends \\Sea\\Tide {\n  function height() { ${BODY}; }\n}\n`, TIDE],
  ['bin/ebb', `#!/usr/bin/env bash\nebb() {\n  echo "${BODY}"\n}\n`, ['function ebb']],
])('%s is cut along its definitions', async (path, source, labels) => {
  const chunks = await cut(path, source);
  expect(chunks.map(label)).toEqual(labels);
  expect(textOf(chunks)).toBe(source);
});

test('comments go with their function, tiny functions merge, and a long one is split', async () => {
  const long = `function long() {\n${`  ${BODY};\n`.repeat(20)}}\n`;
  const chunks = await cut('a.js', `// 🦀\nfunction one() {}\nfunction two() {}\n\n/** Why. */\n${long}`);
  expect(chunks.slice(0, 2)).toMatchObject([
    { name: 'one, two', lineStart: 1, lineEnd: 3 },
    { name: 'long', lineStart: 5, content: expect.stringMatching(/^\/\*\* Why/) },
  ]);
  expect(chunks.at(-1)).toMatchObject({ kind: 'function', lineEnd: 27 });
  expect(chunks.flatMap(({ details }) => JSON.parse(details).defines)).toEqual(['one', 'two', 'long']);
});

test('a long comment is cut from its function, not the signature from its body', async () => {
  const code = `function ebb() {\n${`  ${BODY};\n`.repeat(4)}}\n`;
  const chunks = await cut('a.js', `${'// The tide goes out again.\n'.repeat(20)}${code}`);
  expect(chunks).toMatchObject([{ name: 'ebb' }, { name: 'ebb', content: code }]);
});

test('a syntax error costs no text, and no definition beside it', async () => {
  const source = `def before():\n    ${BODY}\n\nx = = 1 ?\n\ndef after():\n    ${BODY}\n`;
  const chunks = await cut('a.py', source);
  expect([chunks.map(({ name }) => name), textOf(chunks)]).toEqual([['before', 'after'], source]);
});

const SOURCE = readFileSync(join(ROOT, 'node_modules/commander/lib/option.js'), 'utf8');

test('however source is mangled, chunks fit, hold all its text, and start at the lines that they give', async () => {
  const window = { ...WINDOW, tokens: 60 };
  const edit = fc.tuple(
    fc.nat(SOURCE.length),
    fc.nat(200),
    fc.constantFrom('', '{', '}', '"', '/*', '\n', '🦀', 'class X {'),
  );
  const path = fc.constantFrom('a.js', 'a.ts', 'a.java', 'a.py', 'a.md', 'a.txt');
  const property = fc.property(path, fc.array(edit, { maxLength: 8 }), async (path, edits) => {
    const source = edits
      .reduce((text, [at, length, put]) => text.slice(0, at) + put + text.slice(at + length), SOURCE)
      .toWellFormed();
    const chunks = await cut(path, source, window);
    expect(textOf(chunks).replace(/\s/g, '')).toBe(source.replace(/\s/g, ''));
    const lines = source.split('\n');
    for (const { content, lineStart, lineEnd } of chunks) {
      expect(countTokens(content, window)).toBeLessThanOrEqual(window.tokens);
      expect(lines.slice(lineStart - 1, lineEnd).join('\n')).toContain(content.trimEnd());
    }
  });
  await fc.assert(property, { seed: 6, numRuns: 40 });
});

test.each(['a.js', 'a.txt'])(
  'a line at the top of %s gives one text to embed, or two if it overflows',
  async (path) => {
    const lines = SOURCE.split('\n');
    const counts = [];
    for (let top = 0; top < 200; top += 10) {
      const source = lines.slice(top).join('\n');
      const before = new Set((await cut(path, source)).map(({ textHash }) => textHash));
      const after = await cut(path, `'use strict';\n${source}`);
      counts.push(after.filter(({ textHash }) => !before.has(textHash)).length);
    }
    expect(Math.max(...counts)).toBeLessThanOrEqual(2);
    expect(counts.filter((count) => count === 1).length).toBeGreaterThan(15);
  },
);

test('a line added anywhere in plain text leaves most chunks as they were', async () => {
  const before = new Set((await cut('a.txt', SOURCE)).map(({ textHash }) => textHash));
  const lines = SOURCE.split('\n');
  for (let at = 0; at <= lines.length; at += 25) {
    const after = await cut('a.txt', lines.toSpliced(at, 0, 'one more line').join('\n'));
    expect(after.filter(({ textHash }) => !before.has(textHash)).length).toBeLessThanOrEqual(4);
  }
});
