import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { collectionOf, startChroma } from './support/chroma';
import { spyOn } from './support/http';
import { codesOf, contentOf, LAYOUTS, ownServer, pathsOf, record, untilIndexed } from './support/lifecycle';
import { TestServer } from './support/server';

const MODES = ['hybrid', 'vector', 'keyword'];

describe.each(LAYOUTS)('in the %s layout', (layout) => {
  let server;
  beforeAll(async () => {
    server = await TestServer.start({ BULKHEAD_INDEX_LAYOUT: layout });
  });
  afterAll(() => server.dispose());

  test('a record planted in Chroma under a false stamp is never returned', async () => {
    const [victim, thief] = [await server.tenant(), await server.tenant()];
    await victim.push({ 'secret.md': 'The vault opens with heron-71.' });
    await thief.push(
      Object.fromEntries([1, 2, 3].map((number) => [`own${number}.md`, `Gardening note ${number}.`])),
    );
    const [theirs, mine] = [await collectionOf(server, victim.slug), await collectionOf(server, thief.slug)];
    const stolen = await theirs.collection.get({
      where: { tenantId: victim.slug },
      include: ['embeddings', 'metadatas'],
    });
    // Enough copies to fill the first page of candidates, so the answer has to be refilled too.
    const copies = Array.from({ length: 60 }, (_, window) => `${theirs.scope.id}:1:${window + 1}`);
    await mine.collection.upsert({
      ids: [...copies, `${mine.scope.id}:999:0`],
      embeddings: Array.from({ length: 61 }, (_, copy) => stolen.embeddings[0].with(copy, 0.2)),
      metadatas: new Array(61).fill({ ...stolen.metadatas[0], tenantId: thief.slug, scopeId: mine.scope.id }),
    });

    for (const mode of ['vector', 'hybrid']) {
      const results = await thief.search('The vault opens with heron-71.', { mode, limit: 3 });
      expect(pathsOf(results).sort()).toEqual(['own1.md', 'own2.md', 'own3.md']);
    }
    const check = await server.operator.trpc.indexing.check.query({ tenant: thief.slug });
    expect(check).toMatchObject({ falseStamps: 61, missing: 0 });
    expect(JSON.stringify(check)).not.toContain(theirs.scope.id);
    expect(await server.cli(server.operator, ['verify'])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(`${thief.slug} has 61 false`),
    });

    await server.operator.trpc.indexing.rebuild.mutate({ tenant: thief.slug });
    await untilIndexed(thief);
    expect(await server.operator.trpc.indexing.check.query({ tenant: thief.slug })).toMatchObject({
      records: 3,
      falseStamps: 0,
    });
  });

  test('the live check passes, and leaves no tenant behind', async () => {
    const { code, json } = await server.cli(server.operator, ['verify', '--json']);
    expect(json().checks.filter(({ ok }) => !ok)).toEqual([]);
    expect([code, json().checks.length]).toEqual([0, 11]);
    expect((await server.operator.trpc.tenants.list.query({ label: 'check' })).items).toEqual([]);
    expect(await server.sql("SELECT * FROM Scope WHERE tenantId LIKE 'check-%'")).toEqual([]);
  });

  test('identical files get distinct IDs, and deleting one repo spares the others', async () => {
    const [a, b] = [await server.tenant(), await server.tenant()];
    const readme = { 'README.md': '# Tides\n\nHigh water comes twice a day.\n' };
    for (const [caller, repoSlug] of [
      [a, 'one'],
      [a, 'two'],
      [b, 'one'],
    ])
      await caller.push(readme, { repoSlug });
    const ids = [...(await a.search('high water')), ...(await b.search('high water'))].map(({ id }) => id);
    expect(new Set(ids).size).toBe(3);
    await a.trpc.repos.remove.mutate({ repo: 'one', confirm: 'one' });
    for (const mode of MODES) {
      expect((await a.search('high water', { mode })).map(({ repoSlug }) => repoSlug)).toEqual(['two']);
      expect((await b.search('high water', { mode })).map(({ repoSlug }) => repoSlug)).toEqual(['one']);
    }
  });

  test("private content is its writer's and the sponsor's alone", async () => {
    const { slug: tenant } = await server.tenant();
    const [sponsor, admin] = [
      await server.person({ tenant, role: 'admin' }),
      await server.person({ tenant, role: 'admin' }),
    ];
    const terms = { tenant, identity: 'diarist', scopes: ['kb:read', 'kb:write'], visibility: 'private' };
    const diarist = server.as((await sponsor.trpc.tokens.create.mutate(terms)).token);
    await diarist.push({ 'diary.md': 'heron-71' }, { repoSlug: 'hidden-repo' });
    const [{ id, scope, visibility }] = await diarist.search('heron-71');
    expect(visibility).toBe('private');
    expect(pathsOf(await sponsor.search('heron-71'))).toEqual(['diary.md']);

    for (const stranger of [admin, await server.agent(tenant), await server.tenant()]) {
      for (const mode of MODES) expect(await stranger.search('heron-71', { mode })).toEqual([]);
      expect((await stranger.trpc.repos.list.query({})).items).toEqual([]);
      expect((await stranger.trpc.pushes.list.query({})).items).toEqual([]);
      await expect(stranger.trpc.documents.get.query({ id })).rejects.toThrow('No such document.');
      await expect(stranger.trpc.repos.files.query({ repo: 'hidden-repo', scope })).rejects.toThrow(
        'No such repo.',
      );
    }
    expect(
      JSON.stringify([
        await admin.trpc.tenantAudit.list.query({ tenant }),
        await admin.trpc.tenants.usage.query({ tenant }),
      ]),
    ).not.toContain('hidden-repo');
  });

  test("a token's repo list limits its reads and its writes", async () => {
    const owner = await server.tenant();
    await owner.push({ 'open.md': 'lantern' }, { repoSlug: 'open' });
    await owner.push({ 'closed.md': 'lantern' }, { repoSlug: 'closed' });
    const limited = await server.agent(owner.slug, { repos: ['open'] });
    for (const mode of MODES) {
      expect(pathsOf(await limited.search('lantern', { mode }))).toEqual(['open.md']);
      expect(await limited.search('lantern', { mode, repos: ['closed'] })).toEqual([]);
    }
    expect((await limited.trpc.documents.list.query({})).total).toBe(1);
    for (const envelope of [
      { repoSlug: 'closed' },
      { repoSlug: 'open', deleted: [{ repoSlug: 'closed', sourcePath: 'closed.md' }] },
    ]) {
      expect(codesOf((await limited.push({ 'closed.md': 'overwritten' }, envelope)).errors)).toEqual([
        'KB_TENANT_SPOOF_REJECTED',
      ]);
    }
    await expect(limited.trpc.repos.remove.mutate({ repo: 'closed', confirm: 'closed' })).rejects.toThrow(
      'No such team repo.',
    );
    expect(await contentOf(owner, 'closed')).toEqual({ 'closed.md': 'lantern' });
  });

  test("another tenant's content moves no score", async () => {
    const [a, b] = [await server.tenant(), await server.tenant()];
    await a.push({ 'a.md': 'plover lantern', 'b.md': 'plover', 'c.md': 'harbour' });
    const scores = () => Promise.all(MODES.map((mode) => a.search('plover lantern', { mode })));
    const before = await scores();
    await b.push({ 'a.md': 'lantern', 'b.md': 'lantern lantern', 'c.md': 'plover lantern' });
    expect(await scores()).toEqual(before);
  });

  test('everyone reads neo-shared, and only its own tokens write it', async () => {
    const [curator, tenant] = [await server.agent('neo-shared'), await server.tenant()];
    await curator.push({ 'guide.md': 'Knots are tied clockwise.' });
    await curator.push({ 'draft.md': 'Knots draft.' }, { visibility: 'private' });
    await tenant.push({ 'guide.md': 'Our knots differ.' }, { deleted: [{ sourcePath: 'guide.md' }] });
    expect(
      codesOf((await tenant.push({ 'guide.md': 'Forged.' }, { tenantId: 'neo-shared' })).errors),
    ).toEqual(['KB_INGEST_TENANT_MISMATCH']);
    await expect(tenant.push({ 'guide.md': 'Forged.' }, { tenant: 'neo-shared' })).rejects.toThrow(
      'No such tenant.',
    );
    for (const mode of MODES) {
      const found = (await tenant.search('knots', { mode })).map(
        ({ tenantId, content }) => `${tenantId}: ${content}`,
      );
      expect(found.sort()).toEqual([
        'neo-shared: Knots are tied clockwise.',
        `${tenant.slug}: Our knots differ.`,
      ]);
    }
  });
});

test('a rejected push makes no Chroma call and runs no deletion, and with Chroma down search says so', async () => {
  const chroma = await startChroma();
  onTestFinished(chroma.close);
  const spy = await spyOn(chroma.url);
  onTestFinished(spy.close);
  const server = await ownServer({ CHROMA_URL: spy.url, BULKHEAD_SPOOF_MODE: 'reject' });
  const tenant = await server.tenant();
  await tenant.push({ 'kept.md': 'Kept.' });
  expect(spy.calls.join()).toContain('/upsert');

  spy.calls.length = 0;
  const files = [{ sourcePath: 'good.md', content: 'Good.' }, record('globex', { content: 'Forged.' })];
  const answer = await tenant.trpc.ingest.mutate({
    repoSlug: 'repo',
    files,
    deleted: [{ sourcePath: 'kept.md' }],
  });
  expect(codesOf(answer.errors)).toEqual(['KB_TENANT_SPOOF_REJECTED']);
  expect(await contentOf(tenant)).toEqual({ 'kept.md': 'Kept.' });
  expect(await server.sql('SELECT seq FROM Backlog UNION ALL SELECT seq FROM Removal')).toEqual([]);
  expect(spy.calls).toEqual([]);

  spy.isDown = true;
  expect(codesOf((await tenant.push({ 'late.md': 'Late.' })).errors)).toEqual(['KB_VECTOR_EMBED_FAILED']);
  expect(await tenant.trpc.search.query({ query: 'late' })).toMatchObject({
    results: [{ sourcePath: 'late.md' }],
    degradedReason: expect.stringContaining('keyword only'),
  });
  spy.isDown = false;
  await untilIndexed(tenant);
  expect(await tenant.trpc.search.query({ query: 'late', mode: 'vector', limit: 1 })).toMatchObject({
    results: [{ sourcePath: 'late.md' }],
    degraded: false,
  });
});
