import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { password } from './support/caller';
import { isExternal } from './support/engines';
import { folderWith } from './support/folders';
import { contentOf, ended, ownServer, untilJobsEnd } from './support/lifecycle';
import { copyDatabase, openAlerts, removeFromHome, restoreOnHost, wipeRows } from './support/wipes';

async function deployment(settings = {}) {
  const server = await ownServer({ BULKHEAD_INDEX_LAYOUT: 'shared', ...settings });
  const agent = await server.tenant();
  const api = server.operator.trpc;
  const restore = (request) =>
    ended(server, api.restores.start.mutate({ tenant: agent.slug, confirm: agent.slug, ...request }));
  return { server, agent, tenant: agent.slug, api, restore };
}

test('a whole home that is put back catches up from the shipped journal, and revives no link', async () => {
  const { server, agent, tenant, api } = await deployment({ BULKHEAD_BACKUP_URL: folderWith({}) });
  const doomed = await server.agent(tenant);
  const { url } = await api.members.invite.mutate({ tenant, label: 'guest', role: 'admin' });
  const signUp = (email) =>
    server.nobody.trpc.links.signUp.mutate({
      code: new URL(url).hash.slice(1),
      name: 'Guest',
      email,
      password,
    });
  await server.stop();
  const [putBack, snapshot] = [await copyDatabase(server), folderWith({})];
  if (!isExternal) cpSync(join(server.home, 'journal'), join(snapshot, 'journal'), { recursive: true });
  await server.start();
  await signUp('first@example.test');
  await agent.remember('later');
  await api.tokens.revoke.mutate({ tenant, id: doomed.tokenId });
  await server.stop();
  await removeFromHome(server, 'journal');
  await putBack();
  cpSync(snapshot, server.home, { recursive: true });
  await server.start();
  expect([await agent.remembered(), (await doomed.rest('GET', '/me')).status]).toEqual([['later'], 401]);
  await expect(signUp('second@example.test')).rejects.toThrow('has been used');
});

test('an undo neither loses mended memories again nor takes files that were handed over since', async () => {
  const { server, agent, tenant, api, restore } = await deployment();
  const leaver = await server.agent(tenant);
  await leaver.push({ 'a.md': 'inherited' }, { visibility: 'private' });
  await agent.remember('mended');
  await wipeRows(server, tenant, 'memory');
  const { id } = await restore({});
  await api.agents.remove.mutate({
    tenant,
    id: leaver.identity.id,
    privateContent: 'hand-over',
    heir: agent.identity.id,
  });
  expect((await ended(server, api.restores.undo.mutate({ id }))).error).toBeNull();
  expect([await agent.remembered(), await contentOf(agent), await openAlerts(server)]).toEqual([
    ['mended'],
    { 'a.md': 'inherited' },
    [],
  ]);
});

test('a session that was renamed in a hand-over and then purged stays purged, and no memory is overwritten', async () => {
  const { server, agent, tenant, api, restore } = await deployment();
  const leaver = await server.agent(tenant);
  await leaver.remember('purged', { idempotencyKey: 'key' });
  const at = await sleep(5).then(() => sleep(5, new Date().toISOString()));
  await leaver.remember("the team's", { idempotencyKey: 'key', visibility: 'team' });
  await api.agents.remove.mutate({
    tenant,
    id: leaver.identity.id,
    privateContent: 'hand-over',
    heir: 'team',
  });
  expect(await agent.remembered()).toEqual(['purged', "the team's"]);
  const member = await server.person({ tenant, role: 'writer' });
  const { sessionId, scope } = (await member.trpc.memories.sessions.query({})).items.find(
    ({ sessionId }) => sessionId !== 'session',
  );
  await member.trpc.memories.purgeSession.mutate({ sessionId, scope });
  expect([(await restore({ at })).result.tenants[0].memoriesDeletedSince, await agent.remembered()]).toEqual([
    1,
    [],
  ]);
});

test('members who come and go during a restore are neither brought back nor a cause of failure', async () => {
  const { server, agent, tenant, api } = await deployment();
  await agent.remember('note');
  const leavers = [];
  for (let count = 0; count < 6; count++) leavers.push(await server.person({ tenant, role: 'reader' }));
  const { id } = await api.restores.start.mutate({ confirm: 'everything' });
  const joining = server.person({ tenant, role: 'reader' });
  await expect
    .poll(() => server.sql('SELECT 1 FROM Job WHERE result IS NOT NULL'), { interval: 1 })
    .toHaveLength(1);
  for (const leaver of leavers) await api.members.remove.mutate({ tenant, id: leaver.id });
  const newcomer = await joining;
  await untilJobsEnd(server);
  expect([
    (await api.jobs.get.query({ id })).error,
    (await api.members.list.query({ tenant })).items.map(({ id }) => id),
  ]).toEqual([null, [newcomer.id]]);
});

test('a lost journal is noticed at start, is a gap for an older backup, and can be skipped', async () => {
  const { server, agent, tenant, api } = await deployment();
  const first = await api.backups.create.mutate();
  const unjournalled = await server.agent(tenant);
  // Until a round of the watch has emptied it, the outbox holds a second copy.
  await api.alerts.check.query();
  await server.stop();
  if (isExternal) await server.sql('DELETE FROM Outbox');
  await removeFromHome(server, 'journal');
  await server.start();
  expect(await openAlerts(server)).toMatchObject([{ rule: 'files-lost' }]);
  await untilJobsEnd(server);
  await server.stop();
  expect(await restoreOnHost(server, '--backup', first.id)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('lacks entries'),
  });

  await server.start();
  await api.tokens.revoke.mutate({ tenant, id: unjournalled.tokenId });
  await agent.remember('after the gap');
  await server.stop();
  await removeFromHome(server, 'db');
  expect((await restoreOnHost(server, '--backup', first.id, '--skip-gaps')).json()).toMatchObject({
    memories: 1,
    gaps: [expect.stringContaining(tenant)],
  });
});

test('an emptied ledger does not make the start replay old entries over newer files', async () => {
  const { server, agent } = await deployment();
  for (const text of ['old', 'new']) await agent.push({ 'a.md': text });
  await server.stop();
  await server.sql('DELETE FROM Ledger');
  await server.start();
  expect([await contentOf(agent), await openAlerts(server)]).toEqual([{ 'a.md': 'new' }, []]);
});

test('an erasure that is called off while it waits its turn erases nothing', async () => {
  const { server, api } = await deployment();
  const [first, second] = [await server.tenant({ slug: 'aa' }), await server.tenant({ slug: 'bb' })];
  await second.remember('spared');
  await api.tenants.erase.mutate({ tenant: second.slug, confirm: second.slug });
  await server.sql("UPDATE Tenant SET eraseAt = '2020-01-01T00:00:00.000+00:00' WHERE id IN ('aa', 'bb')");
  await server.restart();
  await api.tenants.cancelErasure.mutate({ tenant: second.slug });
  await api.tenants.resume.mutate({ tenant: second.slug });
  await expect.poll(async () => (await first.rest('GET', '/me')).status).toBe(401);
  await untilJobsEnd(server);
  await api.backups.create.mutate();
  expect(await second.recall('spared')).toEqual(['spared']);
});
