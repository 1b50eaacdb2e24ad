import { join } from 'node:path';
import { AdminClient, ChromaClient } from 'chromadb';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { readSettings } from '@/server/core/settings';
import { VectorIndex, VectorsLost } from '@/server/indexes/vector-index';
import { startChroma } from './support/chroma';
import { startGateway } from './support/chroma-gateway';
import { isExternal } from './support/engines';
import { folderWith } from './support/folders';
import { LAYOUTS, pathsOf, record, serverWithMockEmbedder, untilIndexed } from './support/lifecycle';
import { unique } from './support/server';

const TOKEN = 'ck-gateway-token';
let chroma;
let address;
beforeAll(async () => {
  chroma = isExternal ? { url: process.env.TEST_CHROMA_URL, close() {} } : await startChroma();
  address = { host: '127.0.0.1', port: Number(new URL(chroma.url).port), ssl: false };
});
afterAll(() => chroma.close());

const byMeaning = (caller, query, options = {}) =>
  caller.trpc.search.query({ query, mode: 'vector', ...options });

describe.each(LAYOUTS)('behind TLS, a token and quotas, in the %s layout', (layout) => {
  test('large pushes, deletions, filters, deep searches and checks all stay within them', async () => {
    const gateway = await startGateway(chroma.url, TOKEN);
    const place = { tenant: unique('tenant'), database: unique('database') };
    await new AdminClient(address).createTenant({ name: place.tenant });
    const { server } = await serverWithMockEmbedder({
      ...gateway.settings,
      CHROMA_TOKEN: '',
      CHROMA_TOKEN_FILE: join(folderWith({ token: `${TOKEN}\n` }), 'token'),
      CHROMA_TENANT: place.tenant,
      CHROMA_DATABASE: place.database,
      BULKHEAD_INDEX_LAYOUT: layout,
    });
    const tenant = await server.tenant();
    const check = () => server.operator.trpc.indexing.check.query({ tenant: tenant.slug });
    const paths = Array.from({ length: 700 }, (_, at) => `d${at % 50}/f${at}.md`);
    await tenant.push(Object.fromEntries(paths.map((path, at) => [path, `anchor chain number${at}`])));
    const kind = 'k'.repeat(9000);
    await tenant.trpc.ingest.mutate({
      repoSlug: 'repo',
      files: [{ sourcePath: 'a.txt', parsedChunks: [record(tenant.slug, { kind, content: 'bilge pump' })] }],
    });
    await server.operator.trpc.indexing.rebuild.mutate({ tenant: tenant.slug });
    await untilIndexed(tenant);
    expect(await check()).toMatchObject({ records: 701, falseStamps: 0, missing: 0 });

    // Far more values than one query may name, and far fewer matches than would come unfiltered.
    const wanted = paths.filter((_, at) => at % 35 === 0);
    const filtered = await byMeaning(tenant, 'anchor', {
      paths: wanted,
      languages: ['markdown'],
      limit: 100,
    });
    expect([filtered.degraded, wanted]).toEqual([false, expect.arrayContaining(pathsOf(filtered.results))]);
    // Chroma's graph search is approximate. One unfiltered query would find about 9 of the 20.
    expect(filtered.results.length).toBeGreaterThanOrEqual(15);
    // Too many values to split: the re-check does the filtering, and asks deeper, up to Chroma's 300 results.
    const kinds = Array.from({ length: 20 }, (_, at) => `kind${at}`);
    expect(await byMeaning(tenant, 'anchor', { paths: wanted, kinds, limit: 100 })).toMatchObject({
      degraded: false,
      results: [],
    });
    const wide = { paths: wanted, kinds: ['doc-section', ...kinds.slice(2)], limit: 100 };
    expect((await byMeaning(tenant, 'anchor', wide)).degradedReason).toContain('quota');
    const deep = await byMeaning(tenant, 'anchor', { limit: 100 });
    expect([deep.degraded, deep.results.length]).toEqual([false, 100]);

    await tenant.push(
      {},
      { deleted: paths.slice(0, 320).map((sourcePath) => ({ sourcePath })), confirmDeletions: true },
    );
    await expect.poll(check).toMatchObject({ records: 381, falseStamps: 0, missing: 0 });

    gateway.delayMs = 100;
    const many = () =>
      Promise.all(Array.from({ length: 30 }, () => byMeaning(tenant, 'anchor', { limit: 1 })));
    const wellAnswered = new Array(30).fill({ degraded: false, results: [{ repoSlug: 'repo' }] });
    expect(await many()).toMatchObject(wellAnswered);
    expect([gateway.turnedAway, gateway.mostAtOnce > 1]).toEqual([0, true]);
    // As when other replicas take most of the calls that Chroma allows at once.
    Object.assign(gateway, { atOnce: 3, delayMs: 20 });
    expect(await many()).toMatchObject(wellAnswered);
    expect(gateway.turnedAway).toBeGreaterThan(0);

    expect(gateway.broken).toEqual([]);
    const elsewhere = gateway.paths.filter(
      (path) =>
        path.includes('/collections') &&
        !path.includes(`/tenants/${place.tenant}/databases/${place.database}/`),
    );
    expect(elsewhere).toEqual([]);
    expect(await new ChromaClient({ ...address, ...place }).countCollections()).toBe(1);
  });
});

test('a wrong token or an unknown certificate leaves search by keyword, and is named', async () => {
  const gateway = await startGateway(chroma.url, TOKEN);
  const { server } = await serverWithMockEmbedder({
    ...gateway.settings,
    CHROMA_TOKEN_HEADER: 'authorization',
  });
  const tenant = await server.tenant();
  await tenant.push({ 'a.md': 'anchor chain' });
  expect(await byMeaning(tenant, 'anchor')).toMatchObject({
    degraded: false,
    results: [{ sourcePath: 'a.md' }],
  });

  for (const [change, words] of [
    [{ CHROMA_TOKEN: 'another' }, "refuses the server's token"],
    [{ CHROMA_TOKEN: TOKEN, NODE_EXTRA_CA_CERTS: '' }, 'cannot be reached'],
  ]) {
    await server.restart(change);
    expect(await byMeaning(tenant, 'anchor')).toMatchObject({
      degraded: true,
      results: [{ sourcePath: 'a.md' }],
    });
    expect((await tenant.rest('GET', '/health')).body.database.vectorIndex).toBe(false);
    await tenant.push({ 'b.md': words });
    expect(server.output).toContain(words);
  }
});

describe('the index of one replica', () => {
  const vector = Float32Array.from([1, 0, 0]);
  const indexOf = () => new VectorIndex(chroma.url, readSettings({}), () => {});
  const scopeOf = (substrate) => ({
    id: unique('scope'),
    tenantId: 'acme',
    substrate,
    visibility: 'team',
    repos: null,
    collectionId: null,
  });
  const chunkOf = (seq, windows = 1) => ({
    seq,
    repoSlug: 'repo',
    sourcePath: 'src/a.ts',
    kind: 'class',
    originName: 'agent',
    embedding: new Array(windows).fill(vector),
  });
  async function write(index, scope, chunks) {
    const writer = await index.writer('model', scope);
    await writer.add(chunks);
    return { ...scope, collectionId: writer.collectionId };
  }
  async function recordsOf(index, scope) {
    const records = [];
    for await (const page of index.records(scope)) records.push(...page);
    return records;
  }

  test('follows a collection that another deletes and makes again', async () => {
    const [searcher, writer, other] = [indexOf(), indexOf(), indexOf()];
    const seqsFound = async (scope) =>
      (await searcher.search('model', scope, vector, {}, 10)).hits.map(({ seq }) => seq).sort();
    const first = await write(writer, scopeOf('kb'), [chunkOf(1)]);
    expect(await seqsFound(first)).toEqual([1]);

    await other.clear(first);
    const second = await write(other, { ...first, collectionId: null }, [chunkOf(2)]);
    expect(await write(writer, second, [chunkOf(3)])).toEqual(second);
    expect(await seqsFound(second)).toEqual([2, 3]);

    // Deleted, while the database still names it.
    await other.clear(second);
    await expect(seqsFound(second)).rejects.toBeInstanceOf(VectorsLost);
    await expect(write(writer, second, [chunkOf(4)])).rejects.toBeInstanceOf(VectorsLost);
    expect(await seqsFound(await write(writer, second, [chunkOf(4)]))).toEqual([4]);
  });

  test('removes every window of a long chunk, and no other', async () => {
    const index = indexOf();
    const lengths = [1, 2, 3, 4, 8, 9, 70];
    const scope = await write(index, scopeOf('kb'), [
      ...lengths.map((length) => chunkOf(length, length)),
      chunkOf(100, 3),
    ]);
    await (await index.writer('model', scope)).remove([...lengths, 999]);
    expect((await recordsOf(index, scope)).map(({ ref }) => ref.seq)).toEqual([100, 100, 100]);
  });

  test('stores the stamp, and only the keys that filters use', async () => {
    const index = indexOf();
    const stamp = { tenantId: 'acme', repoSlug: 'repo', visibility: 'team', originAgentIdentity: 'agent' };
    const stored = async (substrate) =>
      (await recordsOf(index, await write(index, scopeOf(substrate), [chunkOf(1)])))[0].stamp;
    expect(await stored('memory')).toEqual({ ...stamp, kind: 'class' });
    expect(await stored('kb')).toEqual({
      ...stamp,
      kind: 'class',
      language: 'typescript',
      type: 'src',
      path0: expect.stringMatching(/^[0-9a-f]{20}$/),
      path1: expect.stringMatching(/^[0-9a-f]{20}$/),
    });
  });
});
