import { once } from 'node:events';
import { get } from 'node:http';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Caller, password } from './support/caller';
import { ownServer } from './support/lifecycle';
import { runCli, TestServer } from './support/server';

let server;
beforeAll(async () => {
  server = await TestServer.start();
});
afterAll(() => server.dispose());

const statusOf = async (caller) => (await caller.rest('GET', '/repos')).status;
const codeIn = (url) => new URL(url).hash.slice(1);

test('a token is stored hashed, and stops at its expiry, revocation or suspension', async () => {
  const agent = await server.tenant();
  const { slug: tenant } = agent;
  expect(JSON.stringify(await server.sql('SELECT * FROM Token'))).not.toContain(agent.token);
  await server.operator.trpc.tenants.suspend.mutate({ tenant });
  expect(await agent.rest('GET', '/repos')).toMatchObject({
    status: 403,
    body: { message: expect.stringContaining('suspended') },
  });
  await server.operator.trpc.tenants.resume.mutate({ tenant });
  expect(await statusOf(agent)).toBe(200);
  await server.operator.trpc.tokens.revoke.mutate({ tenant, id: agent.tokenId });
  expect(await statusOf(agent)).toBe(401);

  const brief = await server.agent(tenant, { expiresAt: new Date(Date.now() + 2000).toISOString() });
  await expect
    .poll(async () => (await brief.rest('GET', '/repos')).body.message)
    .toBe('This token has expired.');
});

test('a rotated token overlaps with its successor for as long as was asked', async () => {
  const old = await server.tenant();
  const rotate = (id, overlapMinutes) =>
    server.operator.trpc.tokens.rotate.mutate({ tenant: old.slug, id, overlapMinutes });
  const second = await rotate(old.tokenId, 60);
  const third = await rotate(second.id, 0);
  expect(await Promise.all([old, server.as(second.token), server.as(third.token)].map(statusOf))).toEqual([
    200, 401, 200,
  ]);
});

test('a limited admin token hands on no more than it has', async () => {
  const { slug: tenant, tokenId: wideId } = await server.tenant();
  const expiresAt = new Date(Date.now() + 3_600_000).toISOString();
  const { trpc } = await server.agent(tenant, { scopes: ['admin'], repos: ['one'], expiresAt });
  const terms = { tenant, identity: 'child', scopes: ['kb:read'] };
  await expect(trpc.tokens.create.mutate(terms)).rejects.toThrow('limited to one');
  await expect(trpc.tokens.rotate.mutate({ tenant, id: wideId })).rejects.toThrow('limited to one');
  await expect(trpc.members.invite.mutate({ tenant, label: 'x', role: 'reader' })).rejects.toThrow(
    'cannot give roles',
  );
  expect(await trpc.tokens.create.mutate({ ...terms, repos: ['one'], expiresAt: null })).toMatchObject({
    expiresAt,
  });
});

test("a person's token follows the person's role", async () => {
  const { slug: tenant } = await server.tenant();
  const person = await server.person({ tenant, role: 'writer' });
  const issued = await person.trpc.account.createToken.mutate({ tenant, scopes: ['kb:read', 'kb:write'] });
  const token = server.as(issued.token);
  await expect(server.operator.trpc.tokens.rotate.mutate({ tenant, id: issued.id })).rejects.toThrow(
    'only that person',
  );
  await server.operator.trpc.members.setRole.mutate({ tenant, id: person.id, role: 'reader' });
  await expect(token.push({ 'a.md': 'a' })).rejects.toThrow('kb:write');
  expect(await statusOf(token)).toBe(200);
  await server.operator.trpc.members.remove.mutate({ tenant, id: person.id });
  expect([await statusOf(token), (await person.rest('GET', `/tenants/${tenant}`)).status]).toEqual([
    401, 404,
  ]);
});

test('a cookie changes nothing from another origin, or from none', async () => {
  const { headers } = await server.person({ deploymentRole: 'operator' });
  const create = (origin) =>
    new Caller(server.url, { cookie: headers.cookie, ...origin }).rest('POST', '/tenants', {
      slug: 'by-cookie',
      name: 'x',
    });
  for (const origin of [{ origin: 'https://elsewhere.example' }, { origin: 'null' }, {}])
    expect((await create(origin)).status).toBe(403);
  expect((await create({ origin: server.url.replace('127.0.0.1', 'localhost') })).status).toBe(200);
  expect(
    (await server.operator.send('POST', '/mcp', {}, { origin: 'https://elsewhere.example' })).status,
  ).toBe(403);
});

test('pages carry a strict policy with a fresh nonce', async () => {
  const [first, second] = await Promise.all([1, 2].map(async () => (await fetch(server.url)).headers));
  expect(first.get('content-security-policy')).toMatch(
    /^default-src 'none'; script-src 'nonce-[^']+' 'strict-dynamic';.*frame-ancestors 'none'/,
  );
  expect(first.get('content-security-policy')).not.toBe(second.get('content-security-policy'));
  expect(first.get('x-content-type-options')).toBe('nosniff');
});

test('a page whose path cannot be decoded is a bad request', async () => {
  for (const path of ['/t/%E0%A4%A', '/api/auth/%'])
    expect((await fetch(server.url + path)).status).toBe(400);
});

test('the set-up link works once, one operator always remains, and the host can restore access', async () => {
  const own = await ownServer({ BULKHEAD_BOOTSTRAP_TOKEN: '' });
  const signUp = (url, email) =>
    own.nobody.trpc.links.signUp.mutate({ code: codeIn(url), name: 'Operator', email, password });
  await signUp(own.setupUrl, 'first@example.test');
  await expect(signUp(own.setupUrl, 'late@example.test')).rejects.toThrow('has been used');
  const first = await own.nobody.signIn('first@example.test');
  const { id } = await first.trpc.me.query();
  await expect(first.trpc.users.setRole.mutate({ id, deploymentRole: null })).rejects.toThrow(
    'last operator',
  );
  await expect(first.trpc.users.disable.mutate({ id })).rejects.toThrow('last operator');

  own.operator = first;
  const second = await own.person({ deploymentRole: 'operator' });
  const duel = await Promise.allSettled([
    first.trpc.users.setRole.mutate({ id: second.id, deploymentRole: null }),
    second.trpc.users.setRole.mutate({ id, deploymentRole: null }),
  ]);
  expect(duel.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  expect(await own.sql("SELECT id FROM Identity WHERE deploymentRole = 'operator'")).toHaveLength(1);

  const { url } = (await runCli(['recover-access', 'First@example.test', '--json'], own.settings)).json();
  expect((await first.rest('GET', '/me')).status).toBe(401);
  await expect(own.nobody.signIn('first@example.test')).rejects.toThrow();
  await own.nobody.trpc.links.resetPassword.mutate({ code: codeIn(url), password: 'a brand new password' });
  const back = await own.nobody.signIn('first@example.test', 'a brand new password');
  expect((await back.trpc.audit.list.query({ action: 'host.recover-access' })).items).not.toEqual([]);
  await own.restart();
  expect(own.setupUrl).toBeUndefined();
});

test('no link in a log works once there are tenants, and a forgotten bootstrap token lapses', async () => {
  const own = await ownServer();
  const inspect = () => own.nobody.trpc.links.inspect.query({ code: codeIn(own.setupUrl) });
  expect(await inspect()).toMatchObject({ purpose: 'setup' });
  await own.tenant();
  await expect(inspect()).rejects.toThrow('has expired');
  await own.restart();
  expect(own.setupUrl).toBeUndefined();
  await expect.poll(() => own.output).toContain('recover-access');

  const leaveUnused = () => own.sql("UPDATE Token SET lastUsedAt = '2020-01-01T00:00:00.000+00:00'");
  await leaveUnused();
  await own.person({ deploymentRole: 'operator' });
  expect((await own.operator.rest('GET', '/me')).status).toBe(200);
  await leaveUnused();
  expect(await own.operator.rest('GET', '/me')).toMatchObject({
    status: 401,
    body: { message: expect.stringContaining('lapsed') },
  });
});

test('after a page has been served, a request that offers an upgrade still goes through its door', async () => {
  await fetch(`${server.url}/sign-in`);
  const headers = { connection: 'Upgrade', upgrade: 'h2c' };
  const [answer] = await once(get(`${server.url}/api/v1/me`, { headers, timeout: 20_000 }), 'response');
  expect(answer.resume().statusCode).toBe(401);
  expect((await server.nobody.send('POST', '/api/auth/_log', { level: 'error', code: 'x' })).status).toBe(
    404,
  );
});

test("a tenant's own rebuilds of its index are limited, and an operator's are not", async () => {
  const { slug: tenant } = await server.tenant();
  const admin = await server.agent(tenant, { scopes: ['admin'] });
  for (let count = 0; count < 10; count++) await admin.trpc.indexing.rebuild.mutate({ tenant });
  await expect(admin.trpc.indexing.rebuild.mutate({ tenant })).rejects.toThrow('Too many index rebuilds');
  await server.operator.trpc.indexing.rebuild.mutate({ tenant });
});

test('an X-Forwarded-For that no trusted proxy sent is ignored, and the log says so once', async () => {
  for (const slug of ['forwarded-a', 'forwarded-b'])
    await server.operator.send(
      'POST',
      '/api/v1/tenants',
      { slug, name: slug },
      { 'x-forwarded-for': '192.0.2.7' },
    );
  const { items } = await server.operator.trpc.audit.list.query({ action: 'tenant.create' });
  expect(items.find(({ target }) => target === 'forwarded-b').address).toBe('127.0.0.1');
  await expect.poll(() => server.output.match(/BULKHEAD_PROXY_SECRET/g)).toHaveLength(1);
});
