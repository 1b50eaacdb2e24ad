import { expect, onTestFinished, test } from 'vitest';
import { startMockEmbedder } from './support/embedder';
import { ownServer, pathsOf, untilIndexed } from './support/lifecycle';
import { filesHolding, openAlerts } from './support/wipes';

test('the model changes while the old one keeps answering, through an outage and a restart', async () => {
  const server = await ownServer({ BULKHEAD_INDEX_LAYOUT: 'shared' });
  const { embedding } = server.operator.trpc;
  const agent = await server.tenant();
  await agent.push({ 'a.md': 'The pier freezes.', 'b.md': 'Bread rises.' });
  await agent.remember('The buoys are in the east depot.');
  const next = Object.assign(await startMockEmbedder(), { width: 768 });
  onTestFinished(next.close);
  const request = {
    provider: 'openai',
    model: 'wider',
    url: next.settings.BULKHEAD_EMBED_URL,
    key: 'plover-lantern-key',
  };

  next.fault = () => 404;
  await expect(embedding.change.mutate(request)).rejects.toThrow('answered 404');
  await expect(embedding.change.mutate({ provider: 'local', model: server.home })).rejects.toThrow(
    'is not a folder with',
  );
  next.fault = ([text]) => text !== 'A test.' && 401;
  await embedding.change.mutate(request);
  await server.restart();
  await expect
    .poll(() => embedding.status.query())
    .toMatchObject({
      active: { provider: 'local' },
      next: { total: 3, error: expect.stringContaining('401') },
    });
  await agent.push({ 'c.md': 'Gulls steal chips.' });
  expect(await agent.trpc.search.query({ query: 'icy jetty', mode: 'vector', limit: 1 })).toMatchObject({
    degraded: false,
    results: [{ sourcePath: 'a.md' }],
  });

  next.fault = () => undefined;
  await expect.poll(() => embedding.status.query()).toMatchObject({ active: { model: 'wider' }, next: null });
  await expect
    .poll(() => server.sql('SELECT DISTINCT model FROM Vector'))
    .toEqual([{ model: 'openai:wider' }]);
  await server.restart();
  await untilIndexed(agent);
  expect(pathsOf(await agent.search('gulls', { mode: 'vector', limit: 1 }))).toEqual(['c.md']);
  expect(await agent.recall('buoys')).toEqual(['The buoys are in the east depot.']);
  expect(next.inputs().filter((text) => text.includes('freezes'))).toHaveLength(1);
  expect(
    (await server.operator.trpc.tenantAudit.list.query({ tenant: agent.slug, action: 'model.change' })).items,
  ).toHaveLength(1);
  expect([filesHolding(server.home, request.key), await openAlerts(server)]).toEqual([[], []]);
});
