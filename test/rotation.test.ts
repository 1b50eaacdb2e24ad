import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { SEALED_TABLES } from '@/server/store/sealed-values';
import { Caller, cookiesOf } from './support/caller';
import { startChroma } from './support/chroma';
import { startMockEmbedder } from './support/embedder';
import { folderWith, repoWith } from './support/folders';
import { startGitHost } from './support/git-host';
import { serve } from './support/http';
import { ownServer } from './support/lifecycle';
import { hasPostgres, newDatabase, startPostgres } from './support/postgres';
import { ROOT, runCli } from './support/server';
import { removeFromHome, restoreOnHost } from './support/wipes';

const [OLD, NEW] = ['old', 'new'].map((name) => `${name}-secret-`.repeat(4));

/** A server with a git remote, a webhook and a chosen embedder, and a way to prove that it can use all three. */
async function withCredentials(settings) {
  const password = 'plover-lantern-password';
  const git = await startGitHost(repoWith({ 'a.md': 'anchor chain' }), folderWith({}), password);
  const embedder = await startMockEmbedder();
  const receiver = await serve((_, response) => response.writeHead(204).end());
  for (const { close } of [git, embedder, receiver]) onTestFinished(close);
  const server = await ownServer({
    ...git.settings,
    ...embedder.settings,
    BULKHEAD_BACKUP_HOURS: '0',
    ...settings,
  });
  const api = server.operator.trpc;
  const { slug: tenant } = await server.tenant();
  const admin = await server.agent(tenant, { scopes: ['admin', 'kb:read'] });
  const remote = await admin.trpc.remotes.create.mutate({
    tenant,
    repoSlug: 'repo',
    url: git.url,
    branch: 'main',
    password,
  });
  const webhook = await api.webhooks.create.mutate({
    name: 'Hook',
    url: receiver.url,
    format: 'generic',
    minSeverity: 'critical',
  });
  await api.embedding.change.mutate({
    provider: 'openai',
    model: 'chosen',
    url: embedder.settings.BULKHEAD_EMBED_URL,
    key: 'key',
  });
  await expect
    .poll(() => api.embedding.status.query())
    .toMatchObject({ active: { model: 'chosen' }, next: null });

  async function expectUsable(by) {
    const { remotes } = by.as(admin.token).trpc;
    const { webhooks, embedding } = by.as(server.bootstrapToken).trpc;
    const state = async () => (await remotes.list.query({ tenant })).items[0];
    await expect.poll(async () => (await state()).isPulling).toBe(false);
    const askedAt = Date.now();
    await remotes.pull.mutate({ tenant, id: remote.id });
    await expect.poll(async () => Date.parse((await state()).lastPull?.at)).toBeGreaterThanOrEqual(askedAt);
    expect((await state()).lastPull.error).toBeNull();
    expect(await webhooks.test.mutate({ id: webhook.id })).toMatchObject({ error: null });
    expect((await embedding.status.query()).active.model).toBe('chosen');
  }
  return { server, expectUsable, person: await server.person({ tenant, role: 'reader' }) };
}

const isSignedIn = async (server, { headers }) =>
  (await new Caller(server.url, { cookie: headers.cookie }).rest('GET', '/me')).status === 200;

const secretFindings = async (settings) =>
  (await runCli(['doctor', '--json'], settings)).json().findings.filter(({ check }) => check === 'secret');

test('the secret in a home is rotated, and a backup from before still gives its credentials', async () => {
  const { server, expectUsable, person } = await withCredentials({ DATABASE_URL: '' });
  const secret = () => readFileSync(join(server.home, 'secret'), 'utf8');
  const first = secret();
  await server.operator.trpc.backups.create.mutate();

  const rotated = await runCli(['secret', 'rotate'], server.settings);
  expect([rotated.code, secret() === first, rotated.stdout.includes(secret())]).toEqual([0, false, false]);
  expect(statSync(join(server.home, 'retired-secrets')).mode & 0o077).toBe(0);
  expect(await secretFindings(server.settings)).toMatchObject([
    { status: 'warning', detail: expect.stringContaining('3 stored') },
  ]);
  await server.restart();
  expect(await isSignedIn(server, person)).toBe(false);
  expect(await isSignedIn(server, await server.nobody.signIn(person.email))).toBe(true);
  expect(await server.sql(`SELECT 1 FROM "AuditEvent" WHERE "action" = 'secret.reseal'`)).toHaveLength(3);

  // The journal has the new seals, so a restore to the present needs no old secret.
  await server.stop();
  removeFromHome(server, 'retired-secrets');
  expect((await restoreOnHost(server)).code).toBe(0);
  await server.start();
  await expectUsable(server);

  // The backup alone has only the old seals.
  await server.stop();
  removeFromHome(server, 'journal', 'db');
  expect((await restoreOnHost(server)).code).toBe(0);
  expect(await secretFindings(server.settings)).toMatchObject([
    { status: 'fault', advice: expect.stringContaining('BULKHEAD_RETIRED_SECRETS') },
  ]);
  await server.start({
    BULKHEAD_RETIRED_SECRETS_FILE: join(folderWith({ retired: `${OLD}\n${first}\n` }), 'retired'),
  });
  await expectUsable(server);
  expect(await secretFindings({ ...server.settings, BULKHEAD_RETIRED_SECRETS_FILE: '' })).toMatchObject([
    { status: 'ok' },
  ]);
}, 240_000);

describe.skipIf(!hasPostgres)('replicas', () => {
  test('change secrets one by one, with credentials and sessions working at every step, until the old one ends', async () => {
    const [postgres, chroma] = await Promise.all([startPostgres(), startChroma()]);
    for (const { close } of [postgres, chroma]) onTestFinished(close);
    const { server, expectUsable, person } = await withCredentials({
      DATABASE_URL: (await newDatabase(postgres.url)).url,
      CHROMA_URL: chroma.url,
      BULKHEAD_BACKUP_URL: folderWith({}),
      BULKHEAD_SECRET: OLD,
    });
    const other = await server.replica();
    onTestFinished(() => other.dispose());
    const both = [server, other];
    const signedIn = (caller) => Promise.all(both.map((replica) => isSignedIn(replica, caller)));
    expect((await runCli(['secret', 'rotate'], server.settings)).stderr).toContain(
      'BULKHEAD_RETIRED_SECRETS',
    );

    for (const replica of both) await replica.restart({ BULKHEAD_SECOND_SECRET: NEW });

    const swapped = { BULKHEAD_SECRET: NEW, BULKHEAD_SECOND_SECRET: OLD };
    await server.restart(swapped);
    const later = await server.nobody.signIn(person.email);
    expect([await signedIn(person), await signedIn(later)]).toEqual([
      [true, true],
      [true, true],
    ]);
    const session = await fetch(`${server.url}/api/auth/session`, { headers: person.headers });
    expect(await session.json()).toHaveProperty('expires');
    // The renewed cookie has to end with the old secret too.
    person.headers.cookie = cookiesOf(session);
    await expectUsable(server);
    await other.restart(swapped);

    const retired = { BULKHEAD_SECOND_SECRET: '', BULKHEAD_RETIRED_SECRETS: OLD };
    await server.restart(retired);
    await expectUsable(other);
    expect(await secretFindings(server.settings)).toMatchObject([{ status: 'ok' }]);
    await other.restart({ ...retired, BULKHEAD_RETIRED_SECRETS: '' });
    expect([await signedIn(person), await signedIn(later)]).toEqual([
      [false, false],
      [true, true],
    ]);
    await expectUsable(other);
  }, 300_000);
});

test('every sealed column is resealed', () => {
  const models = readFileSync(join(ROOT, 'prisma/schema.prisma'), 'utf8').split(/^model /m);
  const sealed = models
    .filter((model) => /^ +sealed /m.test(model))
    .map((model) => model.split(' ')[0].toLowerCase());
  expect(sealed.sort()).toEqual(SEALED_TABLES.map((table) => table.toLowerCase()).sort());
});
