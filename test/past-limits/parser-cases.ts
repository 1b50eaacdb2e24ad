import { LIMITS } from '@/server/core/limits';
import { approved, parserPackage, pushTo } from '@/test/support/parsers';
import { unique } from '@/test/support/server';
import { GiB, letters, MOST, server, tenant, textOf } from './world';

const submit = (fields) =>
  textOf(tenant.rest('POST', `/tenants/${tenant.slug}/parsers`, { ...parserPackage(), ...fields }));

/** Runs a parser of its own, since breaches would pause a shared one. */
async function parse(body, content = 'A.') {
  const id = unique('parser');
  await approved(
    server,
    tenant,
    parserPackage({ id, patterns: [], source: `export default () => { ${body} };` }),
  );
  return JSON.stringify((await pushTo(tenant, id, { 'a.txt': content })).errors);
}

export const PARSER_CASES = {
  "a parser's bundle": [
    LIMITS.parserBundleBytes,
    1e6,
    'at most 512 KiB',
    (bytes) => submit({ source: letters(bytes) }),
  ],
  "a parser's manifest": [
    LIMITS.parserManifestCharacters,
    1e6,
    'at most 4096 characters',
    (length) => submit({ manifest: letters(length) }),
  ],
  "a parser's patterns": [
    20,
    400,
    '<=20 items',
    (count) => submit(parserPackage({ patterns: new Array(count).fill('a') })),
  ],
  "a parser's samples": [
    LIMITS.parserSamples,
    15_000,
    'at most 10 files',
    (count) => submit({ samples: new Array(count).fill({ sourcePath: 'a', content: '' }) }),
  ],
  "a parser's samples in bytes": [
    LIMITS.parserSampleBytes,
    1e6,
    'at most 200 KiB',
    (bytes) => submit({ samples: [{ sourcePath: 'a', content: letters(bytes) }] }),
  ],
  "a parser's file": [
    LIMITS.parserInputCharacters,
    MOST.characters,
    'more than 5242880 characters',
    (length) => parse('return [];', letters(length)),
  ],
  "a parser's memory": [
    LIMITS.parserMemoryBytes,
    2 * GiB - 1,
    'more than 128 MiB',
    (bytes) => parse(`new ArrayBuffer(${bytes});`),
  ],
  "a parser's time": [
    LIMITS.parserFileMs,
    1e9,
    'more than 3 s',
    (ms) => parse(`for (const end = Date.now() + ${ms} + 1000; Date.now() < end; );`),
  ],
  "a parser's output": [
    LIMITS.parserOutputBaseCharacters,
    1e7,
    'output passed the limit',
    (length) => parse(`return [{ content: 'x'.repeat(${length}) }];`),
  ],
  "a parser's pieces": [
    LIMITS.parserBasePieces,
    80_000,
    'the limit for this file is 500',
    (count) => parse(`return new Array(${count}).fill({});`),
  ],
};
