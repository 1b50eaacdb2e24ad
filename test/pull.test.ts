import { createHmac } from 'node:crypto';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { commitAll, folderWith, repoWith, writeFiles } from './support/folders';
import { startGitHost } from './support/git-host';
import { contentOf, ownServer } from './support/lifecycle';
import { filesHolding, openAlerts, wipeRows } from './support/wipes';

const password = 'plover-lantern-password';

async function setUp(files) {
  const repository = repoWith(files);
  const host = await startGitHost(repository, folderWith({}), password);
  onTestFinished(host.close);
  const server = await ownServer({
    ...host.settings,
    BULKHEAD_INDEX_LAYOUT: 'shared',
    BULKHEAD_WATCH_SECONDS: '1',
  });
  const { slug: tenant } = await server.tenant();
  const admin = await server.agent(tenant, { scopes: ['admin', 'kb:read'] });
  const add = (terms) =>
    admin.trpc.remotes.create.mutate({
      tenant,
      repoSlug: 'repo',
      url: host.url,
      branch: 'main',
      password,
      ...terms,
    });
  async function lastPull({ id }) {
    const find = async () =>
      (await admin.trpc.remotes.list.query({ tenant })).items.find((remote) => remote.id === id);
    await expect.poll(async () => (await find()).isPulling).toBe(false);
    return (await find()).lastPull;
  }
  return { repository, host, server, tenant, admin, add, lastPull };
}

test('a remote is pulled when added, on a signed webhook, on schedule and from the re-sync board', async () => {
  const { repository, server, tenant, admin, add, lastPull } = await setUp({
    'a.md': 'first',
    'b.md': 'doomed',
  });
  symlinkSync(join(folderWith({ 'outside.md': 'outside' }), 'outside.md'), join(repository, 'link.md'));
  const revision = commitAll(repository);
  const remote = await add({});
  expect([await lastPull(remote), await contentOf(admin)]).toEqual([
    expect.objectContaining({ revision, error: null }),
    { 'a.md': 'first', 'b.md': 'doomed' },
  ]);

  rmSync(join(repository, 'b.md'));
  commitAll(repository);
  const body = '{"ref": "refs/heads/main", "message": "Höhe"}';
  const signedWith = (secret) => ({
    'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
  });
  const knock = (id, secret) =>
    server.nobody.rest('POST', `/remotes/${id}/webhook`, body, signedWith(secret));
  const [forged, unknown] = [
    await knock(remote.id, 'guess'),
    await knock('remote_none', remote.webhookSecret),
  ];
  expect([forged.status, forged.text]).toEqual([404, unknown.text]);
  await knock(remote.id, remote.webhookSecret);
  await lastPull(remote);
  expect(await contentOf(admin)).toEqual({ 'a.md': 'first' });

  writeFiles(repository, { 'a.md': 'second' });
  commitAll(repository);
  await server.sql("UPDATE Pull SET at = '2020-01-01T00:00:00.000+00:00'");
  await expect.poll(() => contentOf(admin)).toEqual({ 'a.md': 'second' });
  await lastPull(remote);

  await wipeRows(server, tenant, 'kb');
  await openAlerts(server);
  const [{ remoteId }] = (await server.operator.trpc.alerts.resyncBoard.query()).items;
  await server.operator.trpc.remotes.pull.mutate({ tenant, id: remoteId });
  await lastPull(remote);
  expect([await contentOf(admin), (await server.operator.trpc.alerts.resyncBoard.query()).items]).toEqual([
    { 'a.md': 'second' },
    [],
  ]);

  await server.operator.trpc.backups.create.mutate();
  for (const secret of [password, btoa(`git:${password}`), remote.webhookSecret]) {
    expect([filesHolding(server.home, secret), server.output.includes(secret)]).toEqual([[], false]);
  }
});

test('only an allowed https host is contacted, no redirect is followed, and a failure names its cause', async () => {
  const { repository, host, add, lastPull } = await setUp({ 'a.md': 'a' });
  for (const [url, cause] of [
    [host.url.replace('127.0.0.1', 'localhost'), 'has not allowed localhost'],
    [host.url.replace('https', 'http'), 'must be an https URL'],
    [`file://${repository}`, 'must be an http or https URL'],
    [host.url.replace('//', `//git:${password}@`), 'must not hold a user name'],
  ]) {
    await expect(add({ url })).rejects.toThrow(cause);
  }
  expect((await lastPull(await add({ repoSlug: 'moved', url: host.movedUrl }))).error).toContain('redirect');
  expect(host.paths).toEqual(['/moved/info/refs']);
  expect((await lastPull(await add({ repoSlug: 'locked', password: 'wrong' }))).error).toBe(
    'The remote refused the credentials.',
  );
  expect((await lastPull(await add({ repoSlug: 'branchless', branch: '--upload-pack=x' }))).error).toBe(
    'The remote has no such branch.',
  );
});
