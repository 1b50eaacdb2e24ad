import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import {
  contentOf,
  ended,
  pathsOf,
  record,
  serverWithMockEmbedder,
  untilIndexed,
  untilJobsEnd,
} from './support/lifecycle';
import { TestServer } from './support/server';
import { openAlerts, removeFromHome, restoreOnHost, wipeRows } from './support/wipes';

let server;
let api;
beforeAll(async () => {
  server = await TestServer.start({ BULKHEAD_INDEX_LAYOUT: 'shared' });
  api = server.operator.trpc;
});
afterAll(() => server.dispose());

async function restore(request) {
  const job = await ended(
    server,
    api.restores.start.mutate({ ...request, confirm: request.tenant ?? 'everything' }),
  );
  expect(job.error).toBeNull();
  return job;
}
const alertsOf = async ({ slug }) => (await openAlerts(server)).filter(({ tenantId }) => tenantId === slug);
/** A time that lies strictly between two writes. */
const moment = () => sleep(5).then(() => sleep(5, new Date().toISOString()));

test('lost memories raise a critical alert and come back, past a backup taken after the wipe; purged ones do not', async () => {
  const [agent, bystander] = [await server.tenant(), await server.tenant()];
  await agent.remember('backed up');
  await agent.remember('purged before the wipe', { sessionId: 'early' });
  await agent.remember('purged after the wipe', { sessionId: 'late' });
  await bystander.remember('untouched');
  await api.backups.create.mutate();
  await agent.remember('journalled');
  await agent.trpc.memories.purgeSession.mutate({ sessionId: 'early' });
  expect(await alertsOf(agent)).toEqual([]);

  await wipeRows(server, agent.slug, 'memory');
  const [alert] = await alertsOf(agent);
  expect(alert).toMatchObject({
    rule: 'rows-lost:memory',
    severity: 'critical',
    detail: expect.stringContaining('3 of 3'),
  });
  await expect(api.alerts.resolve.mutate({ id: alert.id })).rejects.toThrow('accept the loss');
  await agent.trpc.memories.purgeSession.mutate({ sessionId: 'late' });
  await agent.remember('written since');
  expect((await api.backups.create.mutate()).isShort).toBe(true);

  const request = { tenant: agent.slug, substrate: 'memory' };
  const { tenants } = await api.restores.preview.query(request);
  expect(tenants).toMatchObject([{ tenantId: agent.slug, memoriesRestored: 2, memoriesRemoved: 0 }]);
  await expect(api.restores.start.mutate({ ...request, confirm: 'yes' })).rejects.toThrow('confirm');
  const bystandersRows = () => server.sql('SELECT * FROM Ledger WHERE stream = ?', bystander.slug);
  const before = await bystandersRows();
  expect((await restore(request)).result.tenants).toEqual(tenants);

  expect(await agent.remembered()).toEqual(['backed up', 'journalled', 'written since']);
  expect((await agent.recall('journalled'))[0]).toBe('journalled');
  expect([await alertsOf(agent), await bystandersRows()]).toEqual([[], before]);
});

test('memories go back to any time, deleted ones only when asked, and it can be undone', async () => {
  const agent = await server.tenant();
  const { slug: tenant } = agent;
  await agent.remember('old');
  await api.backups.create.mutate();
  await agent.remember('deleted later', { sessionId: 'doomed' });
  const at = await moment();
  await agent.trpc.memories.purgeSession.mutate({ sessionId: 'doomed' });
  await agent.remember('too new');
  const revoked = await server.agent(tenant);
  await api.tokens.revoke.mutate({ tenant, id: revoked.tokenId });

  expect((await api.restores.preview.query({ tenant, at })).tenants).toMatchObject([
    { memoriesRestored: 0, memoriesRemoved: 1, memoriesDeletedSince: 1 },
  ]);
  const { id } = await restore({ tenant, at });
  await agent.remember('after the restore');
  expect(await agent.remembered()).toEqual(['after the restore', 'old']);
  await ended(server, api.restores.undo.mutate({ id }));
  expect(await agent.remembered()).toEqual(['after the restore', 'old', 'too new']);

  await restore({ tenant, at, reviveDeleted: true });
  await expect(api.restores.undo.mutate({ id })).rejects.toThrow('latest restore');
  expect([await agent.remembered(), await alertsOf(agent)]).toEqual([['deleted later', 'old'], []]);

  // The restore is journalled too, so a later replay ends in the same state.
  await server.stop();
  await removeFromHome(server, 'db', 'backups');
  await restoreOnHost(server);
  await server.start();
  expect([await agent.remembered(), (await revoked.rest('GET', '/me')).status]).toEqual([
    ['deleted later', 'old'],
    401,
  ]);
});

test('lost files go on the re-sync board, which an unchanged push clears', async () => {
  const agent = await server.tenant();
  const files = { 'a.md': '# One\n\nanchor\n\n# Two\n\nbuoy\n', 'b.md': 'cleat' };
  await agent.push(files);
  await agent.push({ 'c.md': 'davit' }, { repoSlug: 'secret-name', visibility: 'private' });
  await wipeRows(server, agent.slug, 'kb', "name <> 'Two' AND sourcePath <> 'b.md'");
  expect(await alertsOf(agent)).toMatchObject([
    { rule: 'rows-lost:kb', severity: 'warning', title: expect.stringContaining('orchestrate re-syncs') },
  ]);
  const board = async () =>
    (await api.alerts.resyncBoard.query()).items.filter(({ tenantId }) => tenantId === agent.slug);
  expect(await board()).toMatchObject([
    { repoSlug: 'repo', chunkCount: 1, expectedChunks: 3 },
    { repoSlug: null, expectedChunks: 1 },
  ]);

  await agent.push(files, { manifestSnapshot: { pathsAfterPush: Object.keys(files) } });
  expect([await contentOf(agent), await board()]).toMatchObject([files, [{ repoSlug: null }]]);
  await api.alerts.resolve.mutate({ id: (await alertsOf(agent))[0].id, acceptLoss: true });
  expect(await alertsOf(agent)).toEqual([]);
});

test('a restore of the knowledge base never replaces a newer push or revives a deleted file', async () => {
  const agent = await server.tenant();
  await agent.push({ 'lost.md': 'anchor', 'repushed.md': 'old', 'deleted.md': 'deleted' });
  await api.backups.create.mutate();
  await agent.push({}, { deleted: [{ sourcePath: 'deleted.md' }] });
  await wipeRows(server, agent.slug, 'kb');
  await alertsOf(agent);
  await agent.push({ 'repushed.md': 'new' });

  const { id } = await restore({ tenant: agent.slug, substrate: 'kb' });
  expect([await contentOf(agent), await alertsOf(agent)]).toEqual([
    { 'lost.md': 'anchor', 'repushed.md': 'new' },
    [],
  ]);
  await untilIndexed(agent);
  expect(pathsOf(await agent.search('anchor', { mode: 'vector', limit: 1 }))).toEqual(['lost.md']);
  await ended(server, api.restores.undo.mutate({ id }));
  expect(await contentOf(agent)).toEqual({ 'repushed.md': 'new' });
});

test('a drill matches the live data, and notices when it would not', async () => {
  const agent = await server.tenant();
  await agent.remember('true');
  expect(await server.cli(server.operator, ['backup', 'drill'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Restored \d+ tenants? in .* match/),
  });
  await server.sql("UPDATE Chunk SET content = content || ' altered' WHERE content LIKE '%true'");
  expect(await server.cli(server.operator, ['backup', 'drill'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(agent.slug),
  });
  expect(await openAlerts(server)).toContainEqual(
    expect.objectContaining({ rule: 'drill-failed', severity: 'critical' }),
  );
});

test('a restore that is killed midway finishes at the next start, and pauses only its own tenant', async () => {
  const { server: own, embedder } = await serverWithMockEmbedder({ BULKHEAD_INDEX_LAYOUT: 'shared' });
  // Vectors play no part here.
  embedder.fault = () => 401;
  const [agent, bystander] = [await own.tenant(), await own.tenant()];
  const texts = Array.from({ length: 40 }, (_, at) => `note ${at}`);
  await Promise.all(texts.map((text) => agent.remember(text)));
  // These make the restore last long enough to be caught.
  const files = Array.from({ length: 6000 }, (_, at) =>
    record(agent.slug, { sourcePath: `f${at % 60}`, content: `line ${at}` }),
  );
  await agent.push({}, { files, waitMs: 0 });
  await own.operator.trpc.backups.create.mutate();
  for (const substrate of ['kb', 'memory']) await wipeRows(own, agent.slug, substrate);
  const { id } = await own.operator.trpc.restores.start.mutate({ tenant: agent.slug, confirm: agent.slug });
  await expect
    .poll(() => own.sql('SELECT 1 FROM Job WHERE pausedTenantId IS NOT NULL'), { interval: 2 })
    .toHaveLength(1);
  const turn = { prompt: 'p', thought: 't', response: 'r' };
  const answers = await Promise.all(
    [agent, bystander].map((caller) => caller.rest('POST', '/memories', turn)),
  );
  await own.stop('SIGKILL');
  expect(answers.map(({ status }) => status)).toEqual([503, 200]);
  expect(await own.sql('SELECT status FROM Job WHERE id = ?', id)).toEqual([{ status: 'running' }]);

  await own.start();
  await untilJobsEnd(own);
  expect((await own.operator.trpc.jobs.get.query({ id })).status).toBe('succeeded');
  expect(await agent.remembered()).toEqual(texts.sort());
  expect((await agent.trpc.documents.list.query({ limit: 1 })).total).toBe(files.length);
  expect((await agent.rest('POST', '/memories', turn)).status).toBe(200);
});
