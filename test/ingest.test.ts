import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { readSettings } from '@/server/core/settings';
import { DEFAULT_MODEL } from '@/server/embedding/model-files';
import { loadTokenizer } from '@/server/embedding/tokenizer';
import { isExternal } from './support/engines';
import { codesOf, contentOf, pathsOf, record, untilIndexed } from './support/lifecycle';
import { TestServer } from './support/server';

let server;
let tenant;
beforeAll(async () => {
  server = await TestServer.start({ BULKHEAD_INDEX_LAYOUT: 'shared' });
});
beforeEach(async () => {
  tenant = await server.tenant();
});
afterAll(() => server.dispose());

const send = (envelope) => tenant.trpc.ingest.mutate({ repoSlug: 'repo', files: [], ...envelope });
const chunksOf = async (path) =>
  (await tenant.trpc.repos.file.query({ repo: 'repo', path, limit: 200 })).items;
const sections = (...names) => names.map((name) => `# ${name}\n\nAll about ${name}.\n\n`).join('');

test('an edit replaces the old chunks, embeds only new text, and moves line numbers', async () => {
  await tenant.push({ 'a.md': sections('anchors', 'buoys', 'cleats') });
  const answer = await tenant.push({ 'a.md': sections('davits', 'anchors', 'cleats') });
  expect(answer).toMatchObject({ ingested: 3, embeddingsGenerated: 1 });
  expect((await chunksOf('a.md')).map(({ name, lineStart, lineEnd }) => [name, lineStart, lineEnd])).toEqual([
    ['davits', 1, 3],
    ['anchors', 5, 7],
    ['cleats', 9, 11],
  ]);
  expect(JSON.stringify(await tenant.search('buoys'))).not.toContain('buoys');
});

test('a deleted file is gone, and comes back once when pushed again', async () => {
  const files = { 'a.md': sections('anchors') };
  await tenant.push(files);
  expect(await send({ deleted: [{ sourcePath: 'a.md' }] })).toMatchObject({ deleted: 1, errors: [] });
  for (const mode of ['keyword', 'vector']) expect(await tenant.search('anchors', { mode })).toEqual([]);
  await tenant.push(files);
  for (const mode of ['keyword', 'vector'])
    expect(pathsOf(await tenant.search('anchors', { mode }))).toEqual(['a.md']);
});

test('a renamed file takes over its vectors', async () => {
  await tenant.push({ 'old.md': sections('anchors') });
  expect(
    await tenant.push({ 'new.md': sections('anchors') }, { deleted: [{ sourcePath: 'old.md' }] }),
  ).toMatchObject({ deleted: 1, embeddingsGenerated: 0 });
  expect(pathsOf(await tenant.search('anchors', { mode: 'vector' }))).toEqual(['new.md']);
});

test("one invalid record keeps its path's old version whole, and other paths land", async () => {
  await send({ files: [record(tenant.slug, { content: 'old' })] });
  const files = [
    record(tenant.slug, { content: 'new' }),
    record(tenant.slug, { line_start: 0 }),
    { sourcePath: 'b.md', content: 'b' },
  ];
  const { errors } = await send({ files });
  expect(errors).toMatchObject([
    { code: 'KB_PARSED_CHUNK_INVALID', message: expect.stringMatching(/files\[1\].*a\.txt.*line_start/) },
  ]);
  expect(await contentOf(tenant)).toEqual({ 'a.txt': 'old', 'b.md': 'b' });
});

test('record batches add up under one head revision, and are replaced under the next', async () => {
  const batch = (content, headRevision) => send({ files: [record(tenant.slug, { content })], headRevision });
  await batch('first ', 'r1');
  await batch('second', 'r1');
  expect(await contentOf(tenant)).toEqual({ 'a.txt': 'first second' });
  await batch('third', 'r2');
  expect(await contentOf(tenant)).toEqual({ 'a.txt': 'third' });
});

test('text changes are noticed when hashInputs leaves content out', async () => {
  for (const content of ['before', 'after'])
    await send({ files: [record(tenant.slug, { content, hashInputs: ['name'] })] });
  expect(await tenant.search('after', { mode: 'vector' })).toMatchObject([{ content: 'after' }]);
});

test.each([
  ['KB_INGEST_FILES_INVALID', { files: 'a.md' }],
  ['KB_DELETE_SIGNAL_INVALID', { deleted: 'kept.md' }],
  ['KB_TOMBSTONE_INVALID', { deleted: [{ path: 'kept.md' }] }],
  ['KB_MANIFEST_INVALID', { manifestSnapshot: { pathsAfterPush: 'other.md' } }],
  ['KB_TENANT_MANIFEST_INVALID', { manifestSnapshot: { repoSlug: '', pathsAfterPush: [] } }],
  ['KB_REVISION_BOUNDARY_INVALID', { baseRevision: 'r1' }],
  ['KB_FILE_PAYLOAD_INVALID', { files: [{ sourcePath: 'kept.md', content: 7 }] }],
  [
    'KB_INGEST_INPUT_SIZE_EXCEEDED',
    { files: [{ sourcePath: 'kept.md', content: 'x', customMeta: { big: 'x'.repeat(40_000) } }] },
  ],
  ['KB_INGEST_FAILED', { repoSlug: 'https://user:secret@example.test/repo.git' }],
])('%s is reported, and nothing is lost', async (code, envelope) => {
  await tenant.push({ 'kept.md': 'Kept.' });
  const { errors } = await send(envelope);
  expect(codesOf(errors)).toEqual([code]);
  expect(JSON.stringify(errors)).not.toContain('secret');
  expect(await contentOf(tenant)).toEqual({ 'kept.md': 'Kept.' });
});

test('a base revision that is not the stored head warns, and marks the repo until a full push', async () => {
  const needsResync = async () => (await tenant.trpc.repos.list.query({})).items[0].needsResync;
  await tenant.push({ 'a.md': 'a' }, { headRevision: 'r1' });
  const { errors, warnings } = await tenant.push({ 'a.md': 'b' }, { baseRevision: 'r2', headRevision: 'r3' });
  expect([errors, codesOf(warnings), await needsResync()]).toEqual([[], ['KB_BASE_REVISION_MISMATCH'], true]);
  await tenant.push({ 'a.md': 'b' }, { headRevision: 'r3', manifestSnapshot: { pathsAfterPush: ['a.md'] } });
  expect(await needsResync()).toBe(false);
});

test('a byte order mark, CRLF and NULs give the chunks of a clean file', async () => {
  const clean = '# Setup\n\nRun the pump.\n';
  await tenant.push({ 'a.md': clean, 'nul.txt': `before${'\0'.repeat(12_000)}after` });
  const [before] = await chunksOf('a.md');
  expect(await tenant.push({ 'a.md': `\uFEFF${clean.replaceAll('\n', '\r\n')}` })).toMatchObject({
    embeddingsGenerated: 0,
  });
  expect(await chunksOf('a.md')).toEqual([{ ...before, name: 'Setup', content: clean }]);
  expect(await tenant.search('after', { mode: 'keyword' })).toMatchObject([{ content: 'before after' }]);
  if (!isExternal) expect(await server.sql('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
});

test('no emoji is lost or cut in half', async () => {
  const files = { 'crabs.txt': '🦀'.repeat(3000), 'shifted.txt': `x${'🦀'.repeat(3000)}` };
  expect(await tenant.push(files)).toMatchObject({ errors: [] });
  await untilIndexed(tenant);
  expect(await contentOf(tenant)).toEqual(files);
  for (const { content } of await chunksOf('shifted.txt')) expect(content.isWellFormed()).toBe(true);
});

test("every chunk of a 300 KB line fits the model's window, and its last value is found", async () => {
  const line = JSON.stringify({
    rows: Array.from({ length: 7000 }, (_, id) => ({ id, label: `measurement number ${id}` })),
    last: 'plover lantern',
  });
  expect(line.length).toBeGreaterThan(300_000);
  await tenant.push({ 'rows.json': line }, { waitMs: 0 });
  const { cache } = readSettings({ BULKHEAD_CACHE: process.env.BULKHEAD_CACHE });
  const tokenizer = loadTokenizer(join(cache, 'models', DEFAULT_MODEL));
  const { documents } = await tenant.trpc.documents.list.query({ limit: 1000 });
  expect(documents.map(({ content }) => content).join('')).toBe(line);
  expect(
    Math.max(...documents.map(({ content }) => tokenizer.encode(content).ids.length)),
  ).toBeLessThanOrEqual(256);
  expect((await tenant.search('plover lantern', { mode: 'keyword' }))[0].content).toContain('plover lantern');
  await tenant.trpc.repos.remove.mutate({ repo: 'repo', confirm: 'repo' });
});

test('words inside Chinese text and identifiers are found', async () => {
  await tenant.push({
    'zh.md': '数据库连接超时后自动重试',
    'code.txt': 'function parseHttpURL() {}',
    'other.md': 'Unrelated.',
  });
  for (const [query, path] of [
    ['连接', 'zh.md'],
    ['自动重试', 'zh.md'],
    ['parse_http_url', 'code.txt'],
    ['"http" OR (url', 'code.txt'],
  ]) {
    expect(pathsOf(await tenant.search(query, { mode: 'keyword' }))).toEqual([path]);
    expect((await tenant.search(query))[0].sourcePath).toBe(path);
  }
});

test('pushes that race for the last of a quota never pass it', async () => {
  await server.operator.trpc.tenants.update.mutate({ tenant: tenant.slug, maxChunks: 5 });
  const answers = await Promise.all(
    Array.from({ length: 8 }, (_, at) =>
      tenant.push({ 'a.md': sections('x', 'y') }, { repoSlug: `repo${at}` }),
    ),
  );
  expect(codesOf(answers.flatMap(({ errors }) => errors))).toEqual(new Array(6).fill('KB_QUOTA_EXCEEDED'));
  expect((await server.operator.trpc.tenants.usage.query({ tenant: tenant.slug })).usage).toMatchObject({
    chunks: 4,
    files: 2,
  });
});
