import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '@/server/core/limits';
import { BUNDLE_FILES, envelopeOf, filesOfBackup, importFiles, pack } from './fuzz/forgery';
import { expectUnharmed, fuzzedServer } from './fuzz/harness';
import { wideText } from './fuzz/mutations';
import { folderWith, git, repoWith, writeFiles } from './support/folders';
import { ended, record } from './support/lifecycle';
import { approved, parserPackage, pushTo } from './support/parsers';
import { runCli, unique } from './support/server';

const MiB = 2 ** 20;
const GiB = 2 ** 30;
/** A process that needs more heap than this ends, and the tests after it fail. */
const CAPPED = { NODE_OPTIONS: '--max-old-space-size=768' };
/** As much as the limits on a whole push let through. */
const MOST = { characters: 120e6, values: 4.9e6 };

const world = fuzzedServer(() => CAPPED);
let server;
let tenant;
beforeAll(async () => {
  ({ server } = world);
  tenant = await server.tenant();
});

/** One character beyond Latin-1 makes V8 keep the whole text at two bytes each. */
const letters = (count) => `${'x'.repeat(count - 1)}ā`;
const listOf = (count, item = '0') => `[${`${item},`.repeat(count - 1)}${item}]`;
const numbered = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const textOf = async (answer) => (await answer).text;
const failureOf = (promise) =>
  promise.then(
    () => 'It was taken.',
    ({ message }) => message,
  );

const push = (body) => textOf(tenant.rest('POST', '/ingest', body));
const pushFile = (fields) =>
  push({ repoSlug: 'repo', files: [{ sourcePath: 'a.txt', content: 'A.', ...fields }] });
const tool = (name, input) => textOf(tenant.tool(name, input));
const submit = (fields) =>
  textOf(tenant.rest('POST', `/tenants/${tenant.slug}/parsers`, { ...parserPackage(), ...fields }));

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

/** The file is sparse, so it costs no disk. */
async function importWithFileOf(file, bytes) {
  const name = unique('import');
  const folder = join(server.home, 'imports', name);
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFiles(folder, { [file]: '' });
  truncateSync(join(folder, file), bytes);
  return (await ended(server, server.operator.trpc.imports.start.mutate({ name }))).error;
}

/** An export whose first part is this, under a checksum that fits. */
async function importWithPart(stored) {
  const part = {
    stream: 'bomb',
    name: 'members',
    file: 'bomb/members.jsonl.gz',
    records: 0,
    ledger: { seq: 0, kb: 0, memory: 0 },
    isShort: false,
  };
  const manifest = {
    format: 'bulkhead-backup',
    version: 1,
    id: 'bomb',
    kind: 'export',
    createdAt: new Date(),
    parts: [part],
  };
  return (
    await importFiles(server, await filesOfBackup({ manifest }, await envelopeOf(), { [part.file]: stored }))
  ).error;
}

/** Gzip members that follow one another unpack as one. */
const packedBlanks = (bytes, packer) =>
  Buffer.concat(new Array(Math.ceil(bytes / (4 * MiB))).fill(packer(Buffer.alloc(4 * MiB, ' '))));

async function pushWithCli(folder, ...flags) {
  const { stdout, stderr } = await runCli(['push', folder, '--repo', unique('repo'), ...flags], {
    ...CAPPED,
    BULKHEAD_URL: server.url,
    BULKHEAD_TOKEN: tenant.token,
  });
  return stdout + stderr;
}

function pushSparseFile(bytes) {
  const folder = folderWith({ 'a.txt': 'A.', 'large.txt': '' });
  truncateSync(join(folder, 'large.txt'), bytes);
  return pushWithCli(folder);
}

/** Git keeps the one blob once, however many paths it has. */
function pushCommitOf(bytes) {
  const folder = repoWith({ 'large.txt': Buffer.alloc(16 * MiB, 'x') });
  const blob = git(folder, 'rev-parse', 'HEAD:large.txt');
  const paths = numbered(Math.ceil(bytes / (16 * MiB)) - 1, (at) => [
    '--cacheinfo',
    `100644,${blob},${at}.txt`,
  ]);
  git(folder, 'update-index', '--add', ...paths.flat());
  git(folder, 'commit', '--quiet', '--message', 'Grow');
  return pushWithCli(folder, '--commit', 'HEAD');
}

/** All the answers, since a rate's window may end at any point among them. */
async function repeat(times, call) {
  const answers = new Set();
  for (let done = 0; done < times; done++) answers.add(await call().then((answer) => answer.text ?? answer));
  return [...answers].join('\n');
}

/** Each limit: its value, a value far past it, what the refusal says, and how to send so much. */
const CASES = {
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

  'a file of the CLI': [LIMITS.pushedFileBytes, 64 * GiB, 'larger than 20 MiB', pushSparseFile],
  'a commit of the CLI': [LIMITS.commitBytes, 16 * GiB, 'more than 2048 MiB', pushCommitOf],

  "a backup's manifest": [
    LIMITS.backupManifestBytes,
    64 * GiB,
    'larger than 64 MiB',
    (bytes) => importWithFileOf('manifest.json', bytes),
  ],
  "a backup's line": [
    LIMITS.backupLineBytes,
    4 * GiB,
    'longer than 128 MiB',
    (bytes) => importWithPart(packedBlanks(bytes, pack)),
  ],
  'a part that unpacks to 1,000 times its size': [
    MiB,
    16 * GiB,
    '400 times its size',
    (bytes) => importWithPart(packedBlanks(bytes, gzipSync)),
  ],
  "a bundle's line": [
    LIMITS.bundleLineBytes,
    64 * GiB,
    'longer than 16 MiB',
    (bytes) => importWithFileOf(BUNDLE_FILES.memories, bytes),
  ],
  "a bundle's description": [
    LIMITS.bundleLineBytes,
    64 * GiB,
    'larger than 16 MiB',
    (bytes) => importWithFileOf('bundle-meta.json', bytes),
  ],

  'requests by a tenant': [
    5,
    200,
    'a minute',
    async (times) => {
      const hasty = await server.tenant({ requestsPerMinute: 5 });
      return repeat(times, () => hasty.rest('GET', '/repos'));
    },
  ],
  'parser submissions': [
    LIMITS.parserSubmissionsPerDay,
    100,
    'a day',
    async (times) => {
      const eager = await server.tenant();
      return repeat(times, () =>
        eager.rest('POST', `/tenants/${eager.slug}/parsers`, parserPackage({ id: unique('parser') })),
      );
    },
  ],
  'password attempts': [
    LIMITS.signInAttemptsPerQuarterHour,
    30,
    'in 15 minutes',
    (times) => {
      const email = `${unique('nobody')}@example.test`;
      return repeat(times, () => failureOf(server.nobody.signIn(email)));
    },
  ],
  'failed authentications': [
    LIMITS.failedAuthenticationsPerMinute,
    600,
    'a minute',
    (times) => repeat(times, () => server.as('wrong').rest('GET', '/me')),
  ],
};

/** Where Linux tells: the server's processor time so far, which other work on the machine hardly changes, and its peak size. */
function costSoFar() {
  const folder = `/proc/${server.process.pid}`;
  if (!existsSync(folder)) return undefined;
  const [user, system] = readFileSync(`${folder}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  const peakKiB = /VmHWM:\s*(\d+)/.exec(readFileSync(`${folder}/status`, 'utf8'))?.[1];
  return { ms: (Number(user) + Number(system)) * 10, peakMiB: Math.round(peakKiB / 1024) };
}

test.for(
  Object.entries(CASES).flatMap(([name, [limit, far, cause, send]]) => [
    [name, 'just', limit + 1, cause, send],
    [name, 'far', far, cause, send],
  ]),
)(
  '%s, %s past the limit, is refused and the server goes on',
  async ([, , amount, cause, send], { annotate }) => {
    const before = costSoFar();
    expect(await send(amount)).toMatch(cause);
    const after = costSoFar();
    if (after)
      await annotate(`${after.ms - before.ms} ms of processor time; peak so far ${after.peakMiB} MiB`);
    await expectUnharmed(world);
  },
);
