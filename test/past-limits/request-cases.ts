import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { LIMITS } from '@/server/core/limits';
import { wideText } from '@/test/fuzz/mutations';
import { record } from '@/test/support/lifecycle';
import { failureOf, GiB, letters, listOf, MiB, MOST, numbered, server, tenant, textOf } from './world';

const push = (body) => textOf(tenant.rest('POST', '/ingest', body));
const pushFile = (fields) =>
  push({ repoSlug: 'repo', files: [{ sourcePath: 'a.txt', content: 'A.', ...fields }] });
const tool = (name, input) => textOf(tenant.tool(name, input));

/** Sends blanks with no stated length, until there is an answer or they are all sent. The body is left open. */
async function startBody(caller, route, bytes) {
  const headers = { ...caller.headers, 'content-type': 'application/json' };
  const sending = request(`${server.url}/api/v1${route}`, { method: 'POST', headers }).on('error', () => {});
  onTestFinished(() => sending.destroy());
  let isAnswered = false;
  const answer = new Promise((resolve) => sending.on('response', resolve)).then((response) => {
    isAnswered = true;
    return text(response);
  });
  const blanks = Buffer.alloc(MiB, ' ');
  for (let left = bytes; left > 0 && !isAnswered; left -= MiB) {
    if (!sending.write(blanks.subarray(0, left))) await Promise.race([once(sending, 'drain'), answer]);
  }
  return { answer };
}

const streamed = (route) => async (bytes) => (await startBody(tenant, route, bytes)).answer;

async function heldAtOnce(callers, bytes) {
  const bodies = await Promise.all(callers.map((caller) => startBody(caller, '/ingest', bytes)));
  return Promise.race(bodies.map(({ answer }) => answer));
}

export const REQUEST_CASES = {
  'body of a push': [LIMITS.pushBodyBytes, 64 * GiB, 'limit of 128 MiB', streamed('/ingest')],
  'any other body': [LIMITS.otherBodyBytes, 64 * GiB, 'limit of 1 MiB', streamed('/search')],
  'bodies held for one tenant': [
    LIMITS.pushBodyBytes,
    GiB,
    'as many large pushes',
    (bytes) => heldAtOnce(new Array(16).fill(tenant), Math.ceil(bytes / 16)),
  ],
  'bodies held for all': [
    LIMITS.bodyBytesInFlight,
    GiB,
    'as many large pushes',
    async (bytes) =>
      heldAtOnce(await Promise.all(numbered(10, () => server.tenant())), Math.ceil(bytes / 10)),
  ],
  'URL and headers': [
    16 * 1024,
    60_000,
    '431',
    async (length) => String((await fetch(`${server.url}/api/v1/me?${'x'.repeat(length)}`)).status),
  ],
  nesting: [LIMITS.jsonDepth, MOST.characters, '64 levels', (depth) => push('['.repeat(depth))],
  'values in a push': [LIMITS.jsonValues, 60e6, '5,000,000 values', (count) => push(listOf(count))],
  'values in any other call': [
    LIMITS.jsonValuesOutsidePushes,
    MOST.values,
    '50,000 values',
    (count) => tool('search', { query: 'a', repos: new Array(count).fill(0) }),
  ],
  'keys of an object': [
    LIMITS.jsonKeys,
    2e6,
    '10,000 keys',
    (count) => push(`{${numbered(count, (at) => `"k${at}":0`)}}`),
  ],
  'a key': [
    LIMITS.jsonKeyCharacters,
    MOST.characters,
    'key of more than 16,000',
    (length) => push(`{"${letters(length)}":0}`),
  ],
  'calls in a batch': [
    LIMITS.callsPerBatch,
    5000,
    'Batch call exceeds',
    (count) => textOf(tenant.send('GET', `/api/trpc/${new Array(count).fill('me')}?batch=1`)),
  ],
  'entries in files': [
    LIMITS.entriesPerPush,
    MOST.values,
    'the limit is 100,000',
    (count) => push(`{"files":${listOf(count)}}`),
  ],
  'entries in deleted': [
    LIMITS.entriesPerPush,
    MOST.values,
    'the limit is 100,000',
    (count) => push(`{"deleted":${listOf(count)}}`),
  ],
  'entries of a sync': [
    LIMITS.entriesPerPush,
    MOST.values,
    'the limit is 100,000',
    (count) => textOf(tenant.rest('POST', '/sync', `{"repoSlug":"repo","files":${listOf(count)}}`)),
  ],
  'records in a push': [
    LIMITS.recordsPerPush,
    MOST.values,
    'the limit is 500,000',
    (count) => push(`{"files":[{"parsedChunks":${listOf(count)}}]}`),
  ],
  'repos in a push': [
    LIMITS.reposPerPush,
    LIMITS.entriesPerPush,
    'the limit is 100.',
    (count) =>
      push({ files: numbered(count, (at) => ({ repoSlug: `r${at}`, sourcePath: 'a', content: '' })) }),
  ],
  'repos on a token': [
    LIMITS.reposPerPush,
    45_000,
    '<=100 items',
    (count) => failureOf(server.agent(tenant.slug, { repos: numbered(count, (at) => `r${at}`) })),
  ],
  'chunks of a file': [
    LIMITS.chunksPerFile,
    LIMITS.recordsPerPush,
    'more than 200000 chunks',
    (count) => push(`{"files":[{"sourcePath":"a","parsedChunks":${listOf(count, '{}')}}]}`),
  ],
  "a record's other fields": [
    LIMITS.recordMetadataCharacters,
    MOST.characters,
    'pass 32768 characters',
    (length) => pushFile({ name: letters(length) }),
  ],
  "a record's list": [
    LIMITS.recordMetadataCharacters / 2,
    MOST.values,
    'pass 32768 characters',
    (count) => push({ files: [record(tenant.slug, { hashInputs: new Array(count).fill(0) })] }),
  ],
  'a path': [
    LIMITS.pathCharacters,
    MOST.characters,
    /at most 1024 characters|pass 32768/,
    (length) => pushFile({ sourcePath: letters(length) }),
  ],
  'a path in bytes': [
    LIMITS.pathUtf8 / 3,
    LIMITS.pathCharacters,
    'at most 1800 bytes',
    (length) => pushFile({ sourcePath: wideText(length) }),
  ],
  "a repo's slug": [
    LIMITS.repoSlugCharacters,
    MOST.characters,
    'at most 200 characters',
    (length) => push({ repoSlug: letters(length), files: [] }),
  ],
  'a memory': [
    LIMITS.memoryCharacters,
    MOST.characters,
    'at most 1,000,000 characters',
    (length) => tool('add_memory', { prompt: 'a', thought: 'b', response: letters(length - 2) }),
  ],
  'a query': [
    LIMITS.queryCharacters,
    MOST.characters,
    'at most 4000 characters',
    (length) => tool('search', { query: letters(length) }),
  ],
  results: [LIMITS.searchResults, 2 ** 53 - 1, '<=100', (limit) => tool('search', { query: 'a', limit })],
  "a push's wait": [LIMITS.pushWaitMs, 2 ** 53 - 1, '<=20000', (waitMs) => push({ files: [], waitMs })],
};
