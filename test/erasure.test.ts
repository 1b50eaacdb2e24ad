import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { collectionOf, startChroma } from './support/chroma';
import { isExternal } from './support/engines';
import { folderWith } from './support/folders';
import { contentOf, ended, LAYOUTS, ownServer, untilAllIndexed, untilIndexed } from './support/lifecycle';
import { ROOT } from './support/server';
import {
  databaseHolds,
  filesHolding,
  filesUnder,
  openAlerts,
  removeFromHome,
  restoreOnHost,
} from './support/wipes';

// The keyword index stores stems, and this word is its own.
const MARKER = 'heron7171';

describe.each(LAYOUTS)('in the %s layout', (layout) => {
  test('after erasure no byte of a tenant is left, no restore brings it back, and the others are whole', async () => {
    const server = await ownServer({ BULKHEAD_INDEX_LAYOUT: layout, BULKHEAD_ERASE_GRACE_HOURS: '0' });
    const api = server.operator.trpc;
    const other = await server.tenant();
    const { slug: tenant } = await server.tenant({ name: `${MARKER} Ltd` });
    const doomed = await server.agent(tenant, { identity: `${MARKER}-agent` });
    for (const [agent, text] of [
      [doomed, MARKER],
      [other, 'plover'],
    ]) {
      await agent.push(
        { [`${text}.md`]: `${text} file` },
        { repoSlug: `${text}-repo`, originAgentIdentity: `${text}-claim` },
      );
      await agent.remember(`${text} memory`, { sessionId: `${text}-session` });
      await agent.recall(text);
    }
    await api.backups.create.mutate();
    await api.backups.export.mutate({ tenant });
    await doomed.remember(`${MARKER} journalled`);
    const offSite = folderWith({});
    cpSync(join(server.home, 'backups'), offSite, { recursive: true });
    const { heads } = await api.audit.heads.query();
    if (isExternal)
      await expect.poll(() => server.sql('SELECT 1 FROM Outbox WHERE shippedAt IS NULL')).toEqual([]);
    const places = filesHolding(server.home, MARKER).map(
      (file) => file.slice(server.home.length).split(/[\\/]/)[1],
    );
    expect(new Set(places)).toEqual(new Set(['backups', 'journal', 'index', ...(isExternal ? [] : ['db'])]));

    await api.tenants.erase.mutate({ tenant, confirm: tenant });
    await expect
      .poll(async () => (await api.jobs.list.query({ kind: 'erasure' })).items)
      .toMatchObject([{ status: 'succeeded' }]);
    const { checks } = (await api.jobs.list.query({ kind: 'erasure' })).items[0].result;
    expect([checks.length, checks.filter(({ ok }) => !ok)]).toEqual([6, []]);
    await untilIndexed(other);
    expect(await other.trpc.search.query({ query: 'plover', mode: 'vector' })).toMatchObject({
      degraded: false,
      results: [{ content: 'plover file' }],
    });
    expect([filesHolding(server.home, MARKER), await databaseHolds(server, MARKER)]).toEqual([[], false]);
    expect([
      (await api.audit.verify.query({ heads })).faults,
      (await ended(server, api.backups.drill.mutate())).error,
      await openAlerts(server),
    ]).toEqual([[], null, []]);
    await expect(api.restores.preview.query({ tenant })).rejects.toThrow('No such tenant');

    // Not even from a copy of the backups that the erasure could not reach.
    await server.stop();
    await removeFromHome(server, 'db', 'backups');
    cpSync(offSite, join(server.home, 'backups'), { recursive: true });
    await restoreOnHost(server);
    await server.start();
    expect([(await doomed.rest('GET', '/me')).status, await other.remembered()]).toEqual([
      401,
      ['plover memory'],
    ]);
    expect(await databaseHolds(server, MARKER)).toBe(false);
    await expect(api.tenants.create.mutate({ slug: tenant, name: 'Again' })).rejects.toThrow(
      'never used twice',
    );
  });
});

test('during the grace period a tenant is suspended, and its erasure can be called off', async () => {
  const server = await ownServer({ BULKHEAD_INDEX_LAYOUT: 'shared' });
  const agent = await server.tenant();
  await agent.remember('spared');
  const operator = (...args) => server.cli(server.operator, ['tenant', ...args, agent.slug]);
  expect((await operator('erase', '--yes')).stdout).toContain('will be erased at');
  expect([(await agent.rest('GET', '/repos')).status, (await operator('resume')).code]).toEqual([403, 1]);
  await operator('erase', '--cancel');
  await operator('resume');
  expect(await agent.remembered()).toEqual(['spared']);
});

test("one deployment's export is imported by another, with its agents' tokens and its audit chain", async () => {
  const [source, target] = [
    await ownServer({ BULKHEAD_INDEX_LAYOUT: 'shared' }),
    await ownServer({ BULKHEAD_INDEX_LAYOUT: 'shared' }),
  ];
  const [agent, stranger] = [await source.tenant(), await source.tenant()];
  const member = await source.person({ tenant: agent.slug, role: 'admin' });
  await source.operator.trpc.users.setRole.mutate({ id: member.id, deploymentRole: 'operator' });
  const former = await source.person({ tenant: agent.slug, role: 'reader' });
  await former.trpc.account.createToken.mutate({ tenant: agent.slug, scopes: ['kb:read'] });
  await source.operator.trpc.members.remove.mutate({ tenant: agent.slug, id: former.id });
  await agent.push({ 'a.md': 'anchor' });
  await agent.remember('mine');
  await stranger.remember(MARKER);
  const { location } = (await source.cli(source.operator, ['backup', 'export', agent.slug, '--json'])).json();
  expect([filesHolding(location, MARKER), filesHolding(location, 'scrypt$')]).toEqual([[], []]);

  cpSync(location, join(target.home, 'imports/moved'), { recursive: true });
  expect(await target.cli(target.operator, ['backup', 'import', 'moved'])).toMatchObject({ code: 0 });
  const moved = target.as(agent.token);
  expect([await moved.recall('mine'), await contentOf(moved)]).toEqual([['mine'], { 'a.md': 'anchor' }]);
  expect((await target.operator.trpc.users.list.query({})).items).toMatchObject([
    { email: member.email, deploymentRole: null, memberships: [{ role: 'admin' }] },
  ]);
  const { heads } = await source.operator.trpc.tenantAudit.heads.query({ tenant: agent.slug });
  expect((await target.operator.trpc.audit.verify.query({ heads })).faults).toEqual([]);
  expect((await ended(target, target.operator.trpc.backups.drill.mutate())).error).toBeNull();
  expect(await target.cli(target.operator, ['backup', 'import', 'moved'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is taken here'),
  });
});

test('a Neo.mjs bundle is imported under its owners and embedded afresh; a cut-off one is refused', async () => {
  const server = await ownServer({ BULKHEAD_INDEX_LAYOUT: 'shared' });
  const bundle = join(server.home, 'imports/neo');
  cpSync(join(ROOT, 'test/fixtures/compat/backup-2026-01-02T03-00-00.000Z'), bundle, { recursive: true });
  const importIt = () => ended(server, server.operator.trpc.imports.start.mutate({ name: 'neo' }));
  const [file] = filesUnder(join(bundle, 'kb'));
  const whole = readFileSync(file, 'utf8');
  for (const [cut, cause] of [
    [whole.slice(0, -40), 'line 3 of kb/'],
    [whole.split('\n')[0], 'has 1 of the 3 rows'],
  ]) {
    writeFileSync(file, cut);
    expect((await importIt()).error).toContain(cause);
  }
  expect((await server.operator.trpc.tenants.list.query({})).items).toHaveLength(1);

  writeFileSync(file, `\uFEFF${whole.replaceAll('\n', '\r\n')}`);
  expect((await importIt()).result.tenants).toMatchObject([
    { tenantId: 'acme', chunksRestored: 2, memoriesRestored: 2 },
    { tenantId: 'globex', chunksRestored: 1, memoriesRestored: 1 },
  ]);
  expect((await importIt()).result.tenants).toMatchObject([
    { chunksRestored: 0, memoriesRestored: 0 },
    { chunksRestored: 0 },
  ]);
  const [acme, globex] = [await server.agent('acme', { identity: 'acme' }), await server.agent('globex')];
  await untilAllIndexed(server);
  expect([await acme.recall('boat'), await globex.recall('boat')]).toEqual([['At 9.'], ['The east depot.']]);
  expect((await acme.trpc.summaries.list.query({})).summaries).toMatchObject([
    { title: 'First ferry time', technologies: ['markdown', 'python'] },
  ]);
  expect(await globex.search('boat', { mode: 'vector' })).toMatchObject([
    { id: expect.stringMatching(/^cc6fac4b/), content: 'Ferries leave at 9.\n' },
  ]);
  expect(Object.keys(await contentOf(acme, 'acme/docs')).sort()).toEqual(['a.md', 'tide.py']);
  expect(Object.keys(await contentOf(await server.agent('acme'), 'acme/docs'))).toEqual(['a.md']);
});

test('an erasure also reaches what a Chroma of your own still holds from before a recovery', async () => {
  const chroma = await startChroma();
  onTestFinished(chroma.close);
  const server = await ownServer({ CHROMA_URL: chroma.url, BULKHEAD_ERASE_GRACE_HOURS: '0' });
  const [doomed, other] = [await server.tenant(), await server.tenant()];
  for (const agent of [doomed, other]) await agent.push({ 'a.md': 'anchor' });
  const before = [await collectionOf(server, doomed.slug), await collectionOf(server, other.slug)];
  await server.operator.trpc.backups.create.mutate();
  await server.stop();
  await restoreOnHost(server);
  await server.start();
  await server.operator.trpc.tenants.erase.mutate({ tenant: doomed.slug, confirm: doomed.slug });
  await expect.poll(() => Promise.all(before.map(({ collection }) => collection.count()))).toEqual([0, 1]);
});
