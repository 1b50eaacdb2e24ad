import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { expect, onTestFinished, test } from 'vitest';
import { readSettings } from '@/server/core/settings';
import { DEFAULT_MODEL } from '@/server/embedding/model-files';
import { folderWith } from './support/folders';
import { serve } from './support/http';
import {
  codesOf,
  ownServer,
  pathsOf,
  record,
  serverWithMockEmbedder,
  untilIndexed,
} from './support/lifecycle';

const sections = (...names) => names.map((name) => `# ${name}\n\nferry ${name}\n\n`).join('');
const tenFiles = Object.fromEntries(
  Array.from({ length: 10 }, (_, at) => [`file${at + 1}.md`, `Text of number${at + 1}.`]),
);

test('while the embedder fails, keywords find the new version; afterwards only it exists', async () => {
  const { server, embedder } = await serverWithMockEmbedder();
  const tenant = await server.tenant();
  await tenant.push({ 'a.md': sections('one', 'two', 'three', 'four', 'five') });
  embedder.fault = () => 401;
  const edited = { 'a.md': sections('six', 'seven') };
  expect(await tenant.push(edited)).toMatchObject({
    pending: 2,
    errors: [{ code: 'KB_VECTOR_EMBED_FAILED', message: expect.stringMatching(/a\.md.*401/) }],
  });
  expect(await tenant.trpc.search.query({ query: 'ferry' })).toMatchObject({
    degraded: true,
    results: { length: 2 },
  });

  embedder.fault = () => undefined;
  expect(await tenant.push(edited)).toMatchObject({ pending: 0, errors: [], embeddingsGenerated: 2 });
  expect((await tenant.search('ferry', { mode: 'vector' })).map(({ name }) => name).sort()).toEqual([
    'seven',
    'six',
  ]);
  expect(await server.operator.trpc.indexing.check.query({ tenant: tenant.slug })).toMatchObject({
    records: 2,
  });
});

test('a push whose embedding fails exits non-zero and names the cause, and the next fills the gap', async () => {
  const { server, embedder } = await serverWithMockEmbedder();
  const tenant = await server.tenant();
  const folder = folderWith(tenFiles);
  const push = () => server.cli(tenant, ['push', folder, '--repo', 'repo', '--json']);

  embedder.fault = () => 404;
  const outage = await push();
  expect([outage.code, outage.json().pending, outage.json().embeddingsGenerated]).toEqual([1, 10, 0]);
  expect(outage.stderr).toContain('The embedder answered 404');

  embedder.fault = (input) => input.some((text) => text.includes('number7')) && 500;
  const partial = await push();
  expect([partial.code, partial.json().pending]).toEqual([1, 1]);
  expect(partial.json().errors).toMatchObject([{ message: expect.stringMatching(/^file7\.md.*500/) }]);
  expect((await tenant.trpc.pushes.list.query({})).items[0]).toMatchObject({
    status: 'completed_with_errors',
    pending: 1,
  });

  embedder.fault = () => undefined;
  const mended = await push();
  expect([mended.code, mended.json().pending]).toEqual([0, 0]);
  expect(
    embedder
      .inputs()
      .filter((text) => text !== '.')
      .sort(),
  ).toEqual(Object.values(tenFiles).sort());
});

test('6,000 chunks stay within the caps of embedder and store, through one failure, each embedded once', async () => {
  const { server, embedder } = await serverWithMockEmbedder({ BULKHEAD_EMBED_BATCH: '50' });
  const tenant = await server.tenant();
  let calls = 0;
  embedder.fault = (input) =>
    input.length > 50 || input.join('').length > 50 * 256 ? 400 : ++calls === 90 && 401;
  const files = Array.from({ length: 6000 }, (_, at) =>
    record(tenant.slug, { sourcePath: `f${at % 60}`, content: `[{(<${at}>)}];:,.!?`.repeat(5) }),
  );
  await tenant.trpc.ingest.mutate({ repoSlug: 'repo', files, waitMs: 0 });
  await untilIndexed(tenant);
  expect(await server.operator.trpc.indexing.check.query({ tenant: tenant.slug })).toMatchObject({
    records: 6000,
    missing: 0,
  });
  expect(embedder.inputs().length).toBe(6000);
});

test('after heavy deleting and rewriting, each survivor is found by its own text', async () => {
  const { server } = await serverWithMockEmbedder();
  const tenant = await server.tenant();
  const numbers = Array.from({ length: 3000 }, (_, at) => at);
  const filesOf = (some, word) =>
    Object.fromEntries(some.map((at) => [`f${at}.txt`, `${word}${at} tag${at} group${at % 50}`]));
  await tenant.push(filesOf(numbers, 'old'));
  await untilIndexed(tenant);
  const kept = numbers.filter((at) => at % 2);
  const rewritten = filesOf(
    kept.filter((at) => at % 3 === 0),
    'new',
  );
  const survivors = { ...filesOf(kept, 'old'), ...rewritten };
  await tenant.push(rewritten, { manifestSnapshot: { pathsAfterPush: Object.keys(survivors) } });
  await untilIndexed(tenant);
  const lost = [];
  await pLimit(8).map(Object.entries(survivors), async ([path, text]) => {
    if (!pathsOf(await tenant.search(text, { mode: 'vector' })).includes(path)) lost.push(path);
  });
  expect(lost).toEqual([]);
});

test("another model's vectors never mix with the stored ones, whatever their width", async () => {
  const { server, embedder } = await serverWithMockEmbedder({ BULKHEAD_EMBED_PROVIDER: 'ollama' });
  const tenant = await server.tenant();
  await tenant.push({ 'first.md': 'anchor' });
  for (const [model, width] of [
    ['same-width', 384],
    ['wider', 768],
  ]) {
    await server.stop();
    Object.assign(embedder, { width, requests: [] });
    await server.start({ BULKHEAD_EMBED_MODEL: model });
    expect(codesOf((await tenant.push({ [`${model}.md`]: model })).errors)).toEqual([]);
    await untilIndexed(tenant);
    expect(embedder.inputs()).toContain('anchor');
    expect(embedder.requests[0]).toMatchObject({ model, truncate: false, path: '/api/embed' });
    expect(await server.sql('SELECT DISTINCT model FROM Vector')).toEqual([{ model: `ollama:${model}` }]);
    expect(await tenant.search('anchor', { mode: 'vector', limit: 1 })).toMatchObject([
      { sourcePath: 'first.md' },
    ]);
  }
});

test('without the model the server starts, says why, answers by keyword and catches up', async () => {
  const { cache } = readSettings({ BULKHEAD_CACHE: process.env.BULKHEAD_CACHE });
  let isUp = false;
  const hub = await serve((request, response) =>
    isUp
      ? response.end(
          readFileSync(join(cache, 'models', DEFAULT_MODEL, request.url.split('/resolve/main/')[1])),
        )
      : response.writeHead(503).end(),
  );
  onTestFinished(hub.close);
  const emptyCache = folderWith({});
  for (const name of readdirSync(cache).filter((name) => name.startsWith('chroma-')))
    symlinkSync(join(cache, name), join(emptyCache, name));

  const server = await ownServer({ BULKHEAD_CACHE: emptyCache, HF_ENDPOINT: hub.url });
  expect(server.output).toMatch(/model could not be loaded.*503/);
  const tenant = await server.tenant();
  expect(await tenant.push({ 'a.md': 'The pier freezes.' })).toMatchObject({ ingested: 1, pending: 1 });
  expect(await tenant.trpc.search.query({ query: 'pier' })).toMatchObject({
    degraded: true,
    results: [{ sourcePath: 'a.md' }],
  });
  isUp = true;
  await untilIndexed(tenant);
  expect(await tenant.trpc.search.query({ query: 'icy jetty' })).toMatchObject({
    degraded: false,
    results: [{ sourcePath: 'a.md' }],
  });
});
