import * as fc from 'fast-check';

/** Characters that do not repeat, so that PostgreSQL cannot compress them into an index entry. */
export const wideText = (length) =>
  Array.from({ length }, (_, at) => String.fromCharCode(0x4e00 + ((at * at * 7919 + at * 31) % 20_000))).join(
    '',
  );

const AWKWARD_TEXTS = [
  ...[
    '',
    ' ',
    '\n',
    '\0',
    'a\0b',
    '\ud800',
    'a\udc00',
    '\uFEFF',
    '\uFFFF',
    '\u2028',
    '\\',
    '%',
    '_',
    '"',
    "'",
    '%00',
  ],
  ...[
    '__proto__',
    'constructor',
    'toString',
    '../..',
    '/',
    '.',
    '~',
    '*',
    '{1..9}',
    '(',
    'summary_',
    'neo-shared',
  ],
  ...['team', 'private', 'base64', '1.0.0', 'null', '{}', '[]', '{"lengths":1}', '-1', '2147483648', '1e999'],
  ...[
    '0~a',
    '99999999999999~a~99999999999',
    '0000-01-01T00:00:00Z',
    '9999-12-31T23:59:59-23:59',
    '+275760-09-13T00:00:00.000Z',
  ],
  // Each leaves half a pair where a message is cut to a round length.
  ...[99, 199, 299, 499, 1023].map((length) => `${'a'.repeat(length)}😀😀`),
  ...[100, 200, 600, 601, 1024, 3000, 40_000].map(wideText),
];

const AWKWARD_NUMBERS = [
  0,
  -1,
  1,
  0.5,
  2 ** 30,
  2 ** 31 - 1,
  2 ** 31,
  -(2 ** 31) - 1,
  1767229200,
  2 ** 53 - 1,
  2 ** 53,
  1e308,
];

export const anyText = fc.oneof(
  { weight: 3, arbitrary: fc.constantFrom(...AWKWARD_TEXTS) },
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.integer({ min: 0, max: 0xffff }).map((code) => String.fromCharCode(code)) }),
);

const anyNumber = fc.oneof(fc.constantFrom(...AWKWARD_NUMBERS), fc.integer());

const anyValue = fc.oneof(
  anyText,
  anyNumber,
  fc.constantFrom(null, true, false, [], {}, [null], { toString: 1, valueOf: 1 }, { not: '' }),
  fc.dictionary(anyText, anyText, { maxKeys: 2 }),
  fc.jsonValue({ maxDepth: 3 }),
);

/** Like assignment, but `__proto__` becomes a key as it does in `JSON.parse`. */
const put = (holder, key, value) =>
  Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });

const isNested = (value) => typeof value === 'object' && value !== null;

const placesIn = (holder) =>
  Object.keys(holder).flatMap((key) => [
    { holder, key },
    ...(isNested(holder[key]) ? placesIn(holder[key]) : []),
  ]);

const STEPS = {
  replace: ({ holder, key }, { value }) => put(holder, key, structuredClone(value)),
  remove: ({ holder, key }) => (Array.isArray(holder) ? holder.splice(Number(key), 1) : delete holder[key]),
  add: ({ holder, key }, { text, value }) =>
    Array.isArray(holder)
      ? holder.push(structuredClone(holder[key]))
      : put(holder, text, structuredClone(value)),
  borrow: ({ holder, key }, { other }, places) => {
    const from = places[other % places.length];
    put(holder, key, structuredClone(from.holder[from.key]));
  },
  // These two keep a value's type, so they get past the schema most often.
  vary: ({ holder, key }, { text, number }) =>
    put(holder, key, typeof holder[key] === 'number' ? number : text),
  extend: ({ holder, key }, { text }) =>
    typeof holder[key] === 'string' && put(holder, key, holder[key] + text),
};

// Unbiased, or most would pick a document's first fields.
const position = fc.noBias(fc.nat());

const step = fc.record({
  kind: fc.noBias(fc.constantFrom(...Object.keys(STEPS), 'vary', 'vary', 'extend')),
  at: position,
  other: position,
  text: anyText,
  number: anyNumber,
  value: anyValue,
});

/** Mostly one, since each further one makes a refusal at the first check more likely. */
const someOf = (step) => fc.oneof(fc.tuple(step), fc.array(step, { minLength: 1, maxLength: 4 }));

/** Changes to a JSON document that leave it JSON. */
export const jsonSteps = someOf(step);

export function mutateJson(document, steps) {
  const copy = JSON.parse(JSON.stringify(document));
  for (const step of steps) {
    const places = placesIn(copy);
    if (places.length > 0) STEPS[step.kind](places[step.at % places.length], step, places);
  }
  return copy;
}

const BYTE_STEPS = {
  flip: (bytes, at, { length }) => Buffer.from(bytes).fill(bytes[at] ^ (1 << (length % 8)), at, at + 1),
  cut: (bytes, at) => bytes.subarray(0, at),
  drop: (bytes, at, { length }) => Buffer.concat([bytes.subarray(0, at), bytes.subarray(at + length)]),
  repeat: (bytes, at, { length }) => Buffer.concat([bytes.subarray(0, at + length), bytes.subarray(at)]),
  insert: (bytes, at, { noise }) => Buffer.concat([bytes.subarray(0, at), noise, bytes.subarray(at)]),
};

const byteStep = fc.record({
  kind: fc.noBias(fc.constantFrom(...Object.keys(BYTE_STEPS), 'flip')),
  at: position,
  length: fc.integer({ min: 1, max: 64 }),
  noise: fc.oneof(
    fc.uint8Array({ minLength: 1 }),
    fc
      .constantFrom('\n', '"', '\\', '\\u0000', '\\ud800', '[', '}', '\0', '9999999999')
      .map((text) => Buffer.from(text)),
  ),
});

export const byteSteps = someOf(byteStep);

export const mutateBytes = (original, steps) =>
  steps.reduce(
    (bytes, step) => (bytes.length > 0 ? BYTE_STEPS[step.kind](bytes, step.at % bytes.length, step) : bytes),
    Buffer.from(original),
  );

/** Either kind of change. */
export const mutation = fc.oneof(
  { weight: 3, arbitrary: fc.record({ json: jsonSteps }) },
  fc.record({ bytes: byteSteps }),
);

/** The bytes of a changed document. `write` turns a document into text. */
export const mutated = (document, { json, bytes }, write = JSON.stringify) =>
  json ? Buffer.from(write(mutateJson(document, json))) : mutateBytes(write(document), bytes);

export const asLines = (documents) => documents.map((document) => `${JSON.stringify(document)}\n`).join('');
export const fromLines = (text) =>
  String(text)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

export const oneOf = (values) => fc.noBias(fc.constantFrom(...values));
