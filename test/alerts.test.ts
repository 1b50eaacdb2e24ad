import { createHmac } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { collectionOf } from './support/chroma';
import { isExternal } from './support/engines';
import { serve } from './support/http';
import { ownServer, pathsOf, serverWithMockEmbedder, untilIndexed, untilJobsEnd } from './support/lifecycle';
import { openAlerts, removeFromHome, restoreOnHost, wipeRows } from './support/wipes';

const SHARED = { BULKHEAD_INDEX_LAYOUT: 'shared' };
const rulesOf = async (server) => (await openAlerts(server)).map(({ rule }) => rule).sort();

async function receiver(server, settings) {
  const hook = { calls: [], failuresLeft: 0 };
  const { url, close } = await serve(async (request, response) => {
    hook.calls.push({ headers: request.headers, body: await text(request) });
    response.writeHead(hook.failuresLeft-- > 0 ? 500 : 204).end();
  });
  onTestFinished(close);
  return Object.assign(
    hook,
    await server.operator.trpc.webhooks.create.mutate({
      name: 'Hook',
      url: `${url}/secret-path`,
      ...settings,
    }),
  );
}

test('an alert is raised once, at its severity, and sent signed to the webhooks that want it until they take it', async () => {
  const server = await ownServer({ ...SHARED, BULKHEAD_WATCH_SECONDS: '1' });
  const api = server.operator.trpc;
  const pager = await receiver(server, { format: 'generic', minSeverity: 'critical' });
  const slack = await receiver(server, { format: 'slack', minSeverity: 'warning' });
  const agent = await server.tenant();
  await agent.remember('note');
  await agent.push({ 'a.md': 'a' });
  await api.alerts.setSeverity.mutate({ rule: 'rows-lost:memory', severity: 'warning' });
  await api.alerts.setSeverity.mutate({ rule: 'rows-lost:kb', severity: 'critical' });

  pager.failuresLeft = 1;
  for (const substrate of ['memory', 'kb']) await wipeRows(server, agent.slug, substrate);
  expect((await api.deployment.overview.query()).content.memories).toBe(0);
  await expect.poll(() => [pager.calls.length, slack.calls.length]).toEqual([2, 2]);
  const [refused, { headers, body }] = pager.calls;
  expect(JSON.parse(body)).toMatchObject({
    event: 'raised',
    rule: 'rows-lost:kb',
    severity: 'critical',
    tenantId: agent.slug,
  });
  expect(headers['webhook-id']).toBe(refused.headers['webhook-id']);
  const key = Buffer.from(pager.secret.replace('whsec_', ''), 'base64');
  expect(headers['webhook-signature']).toBe(
    `v1,${createHmac('sha256', key).update(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`).digest('base64')}`,
  );
  expect(slack.calls.map(({ body }) => JSON.parse(body).text)).toContainEqual(
    expect.stringMatching(/^\*WARNING: Amnesia event/),
  );

  const memoryAlert = (await openAlerts(server)).find(({ rule }) => rule === 'rows-lost:memory');
  await api.alerts.silence.mutate({ id: memoryAlert.id, hours: 1 });
  await api.alerts.resolve.mutate({ id: memoryAlert.id, acceptLoss: true });
  await agent.push({ 'a.md': 'a' });
  await expect.poll(() => [pager.calls.length, slack.calls.length]).toEqual([3, 3]);
  expect(JSON.parse(slack.calls[2].body).text).toMatch(/^\*Resolved: Knowledge base/);
  expect([await rulesOf(server), (await api.alerts.list.query({})).items.length]).toEqual([[], 2]);
  expect(
    JSON.stringify([await server.sql('SELECT * FROM Webhook'), await server.sql('SELECT * FROM AuditEvent')]),
  ).not.toMatch(/secret-path|whsec_/);
});

test('records that vanish from Chroma are put back, and the alert says so', async () => {
  const server = await ownServer();
  const agent = await server.tenant();
  await agent.push({ 'a.md': 'The pier freezes.', 'b.md': 'Bread rises.' });
  await (await collectionOf(server, agent.slug)).collection.delete({ where: { tenantId: agent.slug } });
  expect(await openAlerts(server)).toMatchObject([
    { rule: 'index-lost:kb', severity: 'info', detail: expect.stringContaining('nothing is lost') },
  ]);
  await untilIndexed(agent);
  expect(pathsOf(await agent.search('icy jetty', { mode: 'vector', limit: 1 }))).toEqual(['a.md']);
});

test('a missed backup runs at start; failed and old ones, stalls, spoof bursts and a full disk raise alerts', async () => {
  const { server, embedder } = await serverWithMockEmbedder(SHARED);
  const api = server.operator.trpc;
  const agent = await server.tenant({ spoofMode: 'reject' });
  writeFileSync(join(server.home, 'backups'), 'a file where the folder should be');
  await server.sql("UPDATE Tenant SET createdAt = '2020-01-01T00:00:00.000+00:00' WHERE id = 'neo-shared'");
  await server.restart({ BULKHEAD_LOW_DISK_MB: '999999999', BULKHEAD_DRILL_HOURS: '0' });
  embedder.fault = () => 401;
  await agent.push({ 'a.md': 'a' });
  await agent.trpc.ingest.mutate({ files: new Array(50).fill({ tenantId: 'globex' }) });
  await expect
    .poll(() => rulesOf(server))
    .toEqual(['backup-failed', 'backup-old', 'disk-low', 'indexing-stalled:kb', 'spoof-burst']);
  expect((await api.jobs.list.query({})).items).toMatchObject([
    { kind: 'backup', status: 'failed', request: { kind: 'scheduled' } },
  ]);

  rmSync(join(server.home, 'backups'));
  embedder.fault = () => undefined;
  await api.backups.create.mutate();
  await api.spoofs.review.mutate({ ids: (await api.spoofs.list.query({})).items.map(({ id }) => id) });
  await expect.poll(() => rulesOf(server)).toEqual(['disk-low']);
});

test.skipIf(isExternal)(
  'when db/ and the journal are deleted under a running server, it backs up at once and loses nothing',
  async () => {
    const server = await ownServer(SHARED);
    const agent = await server.tenant();
    await agent.remember('before');
    await removeFromHome(server, 'db', 'journal');
    expect(await openAlerts(server)).toMatchObject([{ rule: 'files-lost', severity: 'critical' }]);
    await expect.poll(async () => (await server.operator.trpc.backups.list.query()).items).toHaveLength(1);
    await agent.remember('after');
    await server.stop('SIGKILL');
    expect((await restoreOnHost(server)).json()).toMatchObject({ memories: 2, gaps: [] });
    await server.start();
    await untilJobsEnd(server);
    expect(await agent.remembered()).toEqual(['after', 'before']);
  },
);
