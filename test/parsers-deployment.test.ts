import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ended, ownServer } from './support/lifecycle';
import { approved, codesOfPush, newKey, parserPackage, REFUSED, statusesOf, submit } from './support/parsers';
import { ROOT, unique } from './support/server';

test('a drill matches, and an export brings its parsers to another deployment as pending, and erasure takes them', async () => {
  const server = await ownServer();
  const api = server.operator.trpc;
  const [agent, key] = [await server.tenant(), newKey()];
  await api.backups.create.mutate();
  await api.publisherKeys.trust.mutate({
    name: 'Publisher',
    publicKey: key.publicKey,
    tenants: [agent.slug],
  });
  await approved(server, agent, parserPackage());
  await submit(agent, key.sign(parserPackage({ id: 'signed' })));
  expect(await ended(server, api.backups.drill.mutate())).toMatchObject({ status: 'succeeded', error: null });

  const exported = await api.backups.export.mutate({ tenant: agent.slug });
  const other = await ownServer({ BULKHEAD_ERASE_GRACE_HOURS: '0' });
  cpSync(join(server.home, 'backups', exported.id), join(other.home, 'imports/tenant'), { recursive: true });
  expect((await ended(other, other.operator.trpc.imports.start.mutate({ name: 'tenant' }))).error).toBeNull();
  const moved = await other.agent(agent.slug);
  expect(await statusesOf(moved)).toEqual(['pending', 'pending']);
  expect([await codesOfPush(moved), await codesOfPush(moved, 'signed')]).toEqual([REFUSED, REFUSED]);

  await other.operator.trpc.tenants.erase.mutate({ tenant: agent.slug, confirm: agent.slug });
  await expect.poll(() => other.sql('SELECT id FROM Parser')).toEqual([]);
});

test('a folder is installed once, and only a sole operator approves their own submission', async () => {
  const own = await ownServer({ BULKHEAD_PARSERS_DIR: join(ROOT, 'examples/parsers') });
  const [installed] = (await own.operator.trpc.parsers.list.query({})).items;
  expect(installed).toMatchObject({ parserId: 'jupyter-notebook', origin: 'installed', status: 'approved' });
  await own.operator.trpc.parsers.revoke.mutate({ id: installed.id, reason: 'Not wanted.' });
  await own.restart();
  expect((await own.operator.trpc.parsers.list.query({})).items).toMatchObject([{ status: 'revoked' }]);

  const { slug } = await own.tenant();
  const author = Object.assign(await own.person({ deploymentRole: 'operator' }), { slug });
  await author.trpc.members.join.mutate({ tenant: slug, role: 'admin' });
  expect((await author.trpc.parsers.approve.mutate(await submit(author, parserPackage()))).status).toBe(
    'approved',
  );

  const colleague = await own.person({ deploymentRole: 'operator' });
  const { token } = await author.trpc.tokens.create.mutate({
    tenant: slug,
    identity: 'ci',
    scopes: ['kb:write'],
  });
  for (const submitter of [author, Object.assign(own.as(token), { slug })]) {
    const pending = await submit(submitter, parserPackage({ id: unique('own') }));
    await expect(author.trpc.parsers.approve.mutate(pending)).rejects.toThrow('another operator');
    expect((await colleague.trpc.parsers.approve.mutate(pending)).status).toBe('approved');
  }
});
