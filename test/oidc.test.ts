import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Caller } from './support/caller';
import { startWithProvider, TestProvider } from './support/oidc';
import { type TestServer, unique } from './support/server';

const PROXY_SECRET = 'the-secret-that-only-the-proxy-has';

let server: TestServer;
let provider: TestProvider;
let dispose: () => Promise<unknown>;

beforeAll(async () => {
  ({ server, provider, dispose } = await startWithProvider({
    BULKHEAD_GROUP_ROLES: 'ops=operator; devs=acme:reader',
    BULKHEAD_PROXY_SECRET: PROXY_SECRET,
  }));
  await (await server.tenant({ slug: 'acme' })).push({ 'plan.md': 'The launch is in spring.' });
});

afterAll(() => dispose());

function accountIn(groups, issuer = provider) {
  const subject = unique('subject');
  issuer.accounts.set(subject, { name: subject, groups });
  return subject;
}

const QUESTION = { query: 'launch', mode: 'keyword' };

/** The same search over REST and over MCP. */
const searchAtBothDoors = (caller) =>
  Promise.all([caller.rest('POST', '/search', QUESTION), caller.tool('search', QUESTION)]);

async function expectServed(caller) {
  for (const { status, text } of await searchAtBothDoors(caller)) {
    expect(status, text).toBe(200);
    expect(text).toContain('in spring');
  }
}

async function expectRefused(caller, reason) {
  for (const { status, text } of await searchAtBothDoors(caller)) {
    expect(status, text).toBe(401);
    expect(text).toMatch(reason);
  }
}

describe.each(['jwt', 'opaque'])('a bearer token of the %s kind', (format) => {
  const bearer = async (subject, terms = {}, issuer = provider) =>
    server.as(await issuer.accessToken(subject, { format, ...terms }));

  test('gives the roles of its groups, and no more', async () => {
    const caller = await bearer(accountIn(['devs']));
    expect(caller.token.includes('.')).toBe(format === 'jwt');
    await expectServed(caller);
    expect((await caller.rest('GET', '/tenants')).status).toBe(403);
    await expect(caller.push({ 'a.md': 'text' })).rejects.toMatchObject({ data: { httpStatus: 403 } });
    expect(server.output).not.toContain(caller.token);
  });

  test('may name an MCP endpoint as its audience', async () => {
    await expectServed(await bearer(accountIn(['devs']), { audience: `${server.url}/mcp` }));
  });

  test('is refused when it is meant for another audience', async () => {
    await expectRefused(await bearer(accountIn(['devs']), { audience: 'https://other.example.test' }), /aud/);
  });

  test('is refused when it has expired', async () => {
    await expectRefused(await bearer(accountIn(['devs']), { secondsAgo: 3601 }), /exp/);
  });

  test('is refused when another issuer made it', async ({ onTestFinished }) => {
    const other = await TestProvider.start(server.url);
    onTestFinished(() => other.stop());
    await expectRefused(
      await bearer(accountIn(['devs'], other), {}, other),
      format === 'jwt' ? /iss/ : /unknown/,
    );
  });

  test('that was never used does not bring back a group that a later one lacks', async () => {
    const subject = accountIn([]);
    await (await bearer(subject, { secondsAgo: 600 })).trpc.me.query();
    provider.accounts.get(subject).groups = ['ops'];
    const unused = await bearer(subject, { secondsAgo: 300 });
    provider.accounts.get(subject).groups = [];
    for (const caller of [await bearer(subject), unused])
      expect(await caller.trpc.me.query()).toMatchObject({ deploymentRole: null });
  });

  test('without a group drops the role, which an older token does not bring back', async () => {
    const subject = accountIn(['ops', 'devs']);
    const older = await bearer(subject, { secondsAgo: 60 });
    expect(await older.trpc.me.query()).toMatchObject({
      deploymentRole: 'operator',
      memberships: [{ tenantId: 'acme', role: 'reader' }],
    });
    provider.accounts.get(subject).groups = [];
    for (const caller of [await bearer(subject), older]) {
      expect(await caller.trpc.me.query()).toMatchObject({ deploymentRole: null, memberships: [] });
    }
  });

  test('is refused once its person is disabled', async () => {
    const caller = await bearer(accountIn(['devs']));
    await server.operator.trpc.users.disable.mutate({ id: (await caller.trpc.me.query()).id });
    await expectRefused(caller, /disabled/);
  });
});

test('an ID token is no bearer token', async () => {
  await expectRefused(server.as(await provider.idToken(accountIn(['devs']))), /aud/);
});

test('while the provider is down its tokens get a 503, and work again afterwards', async () => {
  const subject = accountIn(['devs']);
  const tokens = await Promise.all(
    ['jwt', 'opaque'].map((format) => provider.accessToken(subject, { format })),
  );
  await provider.stop();
  try {
    // The provider's keys are cached until then.
    await server.restart();
    for (const token of tokens) {
      for (const { status, headers } of await searchAtBothDoors(server.as(token))) {
        expect([status, headers.get('retry-after')]).toEqual([503, '5']);
      }
    }
    expect((await server.operator.rest('GET', '/tenants')).status).toBe(200);
  } finally {
    await provider.listen();
  }
  for (const token of tokens) await expectServed(server.as(token));
});

test('a 401 leads to the metadata that names the provider', async () => {
  const metadataPath = '/.well-known/oauth-protected-resource';
  for (const caller of [server.nobody, server.as('not-a-token')]) {
    for (const { status, headers } of await searchAtBothDoors(caller)) {
      expect(status).toBe(401);
      expect(headers.get('www-authenticate')).toBe(`Bearer resource_metadata="${server.url}${metadataPath}"`);
    }
  }
  for (const path of ['', '/mcp', '/kb/mcp']) {
    expect((await server.nobody.send('GET', metadataPath + path)).body).toMatchObject({
      resource: server.url + path,
      authorization_servers: [provider.issuer],
    });
  }
});

test("a proxy's word counts only when it is switched on and the secret is right", async () => {
  const identity = { 'x-preferred-username': 'behind-the-proxy', 'x-auth-request-groups': 'other, devs' };
  const withSecret = (secret) => new Caller(server.url, { ...identity, 'x-bulkhead-proxy-secret': secret });
  await expectRefused(withSecret(PROXY_SECRET), /Sign in/);

  await server.restart({ BULKHEAD_PROXY_IDENTITY: 'on' });
  await expectRefused(new Caller(server.url, identity), /Sign in/);
  await expectRefused(withSecret(`${PROXY_SECRET}x`), /Sign in/);
  await expectServed(withSecret(PROXY_SECRET));
  expect(await withSecret(PROXY_SECRET).trpc.me.query()).toMatchObject({
    name: 'behind-the-proxy',
    credential: 'proxy',
    deploymentRole: null,
  });
});

test("a person's token pauses while no issuer has vouched for them in 30 days", async () => {
  if (server.settings.BULKHEAD_PROXY_IDENTITY !== 'on')
    await server.restart({ BULKHEAD_PROXY_IDENTITY: 'on' });
  const person = new Caller(server.url, {
    'x-preferred-username': 'leaver',
    'x-auth-request-groups': 'devs',
    'x-bulkhead-proxy-secret': PROXY_SECRET,
    origin: server.url,
  });
  const { token, identity } = await person.trpc.account.createToken.mutate({
    tenant: 'acme',
    scopes: ['kb:read'],
  });
  await expectServed(server.as(token));
  await server.sql(
    "UPDATE Identity SET vouchedAt = '2020-01-01T00:00:00.000+00:00' WHERE id = ?",
    identity.id,
  );
  await expectRefused(server.as(token), /until its owner signs in/);
  await expectServed(person);
  await expectServed(server.as(token));
});
