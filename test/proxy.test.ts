import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '@/server/core/limits';
import { hasCaddy, makeSecrets, startCaddy } from './support/caddy';
import { Caller } from './support/caller';
import { serve } from './support/http';
import { scratchFolder, TestServer, unique } from './support/server';

const AS_OPERATOR = [
  { 'x-preferred-username': 'forged', 'x-auth-request-groups': 'ops' },
  { 'X-Auth-Request-Preferred-Username': 'forged', 'X-AUTH-REQUEST-GROUPS': 'ops' },
  { 'x-preferred-username': ['forged', 'forged'], 'x-auth-request-groups': ['ops', 'ops'] },
  { X_Preferred_Username: 'forged', X_Auth_Request_Groups: 'ops' },
];
const MCP_PATHS = ['/mcp', '/kb/mcp', '/mc/mcp'];
const LIST_TOOLS = { jsonrpc: '2.0', id: 1, method: 'tools/list' };

/** Unlike `fetch`, it sends any header as it is given, and from any loopback address. */
async function send(url, { headers = {}, body = undefined, from = '127.0.0.1' } = {}) {
  const sent = request(url, {
    method: body ? 'POST' : 'GET',
    headers: {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...headers,
    },
    localAddress: from,
  }).end(JSON.stringify(body));
  const [response] = await once(sent, 'response');
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

// CI installs Caddy, so there it is never skipped.
describe.skipIf(!hasCaddy && !process.env.REQUIRE_CADDY)('behind the shipped Caddyfile', () => {
  let folder;
  let secrets;
  let server;
  const caddyWith = (variables) => startCaddy(server.url, secrets.file('proxy-secret'), variables);

  beforeAll(async () => {
    folder = scratchFolder();
    secrets = makeSecrets(folder);
    // The riskiest set-up: Bulkhead believes its proxy, and a group makes operators.
    server = await TestServer.start({
      BULKHEAD_PROXY_SECRET_FILE: secrets.file('proxy-secret'),
      BULKHEAD_METRICS_TOKEN_FILE: secrets.file('metrics-token'),
      BULKHEAD_PROXY_IDENTITY: 'on',
      BULKHEAD_GROUP_ROLES: 'ops=operator',
    });
  });
  afterAll(async () => {
    await server.dispose();
    rmSync(folder, { recursive: true });
  });

  async function expectNobody(url, headers) {
    const answers = await Promise.all([
      send(`${url}/api/v1/tenants`, { headers }),
      send(`${url}/api/trpc/me`, { headers }),
      ...MCP_PATHS.map((path) => send(url + path, { headers, body: LIST_TOOLS })),
    ]);
    expect(answers.map(({ status }) => status)).toEqual([401, 401, 401, 401, 401]);
  }

  /** The address that the audit log gives a change. */
  async function auditedAddress(url, from, headers) {
    const slug = unique('tenant');
    const { status } = await send(`${url}/api/v1/tenants`, {
      from,
      headers: { ...server.operator.headers, ...headers },
      body: { slug, name: slug },
    });
    expect(status).toBe(200);
    const { items } = await server.operator.trpc.audit.list.query({ action: 'tenant.create' });
    return items.find((row) => JSON.stringify(row).includes(slug)).address;
  }

  test('a forged identity gets nowhere, through the proxy or around it', async () => {
    const caddy = await caddyWith();
    const secret = { 'x-bulkhead-proxy-secret': secrets.read('proxy-secret') };
    for (const identity of AS_OPERATOR) {
      await expectNobody(caddy.url, identity);
      await expectNobody(caddy.url, { ...identity, ...secret });
      await expectNobody(server.url, identity);
      for (const guess of ['', 'x'.repeat(64), `{file.${secrets.file('proxy-secret')}}`])
        await expectNobody(server.url, { ...identity, 'x-bulkhead-proxy-secret': guess });
    }
    expect(JSON.stringify(await server.operator.trpc.users.list.query({}))).not.toContain('forged');

    // The same headers do count when they come with the secret, so it was Caddy that stopped them.
    const believed = await send(`${server.url}/api/v1/tenants`, {
      headers: { ...AS_OPERATOR[0], ...secret },
    });
    expect(believed.status).toBe(200);
  });

  test('with a sign-in service, only its word counts', async () => {
    const people = {
      'session=plain': { 'x-auth-request-preferred-username': 'plain' },
      'session=ops': { 'x-auth-request-preferred-username': 'on-call', 'x-auth-request-groups': 'ops' },
      'session=nameless': {},
    };
    const signIn = await serve(({ headers: { cookie } }, response) =>
      response.writeHead(people[cookie] ? 202 : 401, people[cookie]).end(),
    );
    onTestFinished(signIn.close);
    const { url } = await caddyWith({ BULKHEAD_PROXY_IDENTITY: 'on', SIGN_IN_UPSTREAM: signIn.url });
    const whoIs = async (headers) =>
      JSON.parse((await send(`${url}/api/trpc/me`, { headers })).text).result.data;

    expect(await whoIs({ cookie: 'session=ops' })).toMatchObject({
      name: 'on-call',
      deploymentRole: 'operator',
    });
    const agent = await server.tenant();
    for (const identity of AS_OPERATOR) {
      await expectNobody(url, identity);
      await expectNobody(url, { ...identity, cookie: 'session=nameless' });
      // A request with this header skips the sign-in service.
      for (const authorization of ['', ' ', 'Bearer wrong'])
        await expectNobody(url, { ...identity, authorization });
      expect(await whoIs({ ...identity, cookie: 'session=plain' })).toMatchObject({
        name: 'plain',
        deploymentRole: null,
      });
      expect(await whoIs({ ...identity, ...agent.headers })).toMatchObject({ credential: 'token' });
    }
    expect((await send(`${url}/overview`)).headers.location).toBe('/oauth2/start?rd=%2Foverview');
    expect((await send(`${url}/cli/bulkhead.mjs`)).status).toBe(200);
    // Only Bulkhead's own answers have a request id.
    const webhook = await send(`${url}/api/v1/remotes/unknown/webhook`, { body: {} });
    expect(webhook.headers).toHaveProperty('x-request-id');
  });

  test('a client cannot choose its address', async () => {
    const caddy = await caddyWith();
    const claims = [
      { 'x-forwarded-for': '203.0.113.9' },
      { 'x-forwarded-for': ['203.0.113.9', '203.0.113.10, 203.0.113.11'] },
      { forwarded: 'for=203.0.113.9', 'x-real-ip': '203.0.113.9' },
      // A proxy drops the headers that this one names.
      { connection: 'x-forwarded-for, x-bulkhead-proxy-secret' },
    ];
    for (const url of [caddy.url, server.url])
      for (const claim of claims) expect(await auditedAddress(url, '127.0.0.2', claim)).toBe('127.0.0.2');
  });

  test("behind a balancer, the address is the one that it added, not the client's", async () => {
    const { url } = await caddyWith({ CLIENT_ADDRESS_FROM: 'balancer' });
    for (const hops of ['198.51.100.7', '203.0.113.9, 198.51.100.7', ['203.0.113.9', '198.51.100.7']])
      expect(await auditedAddress(url, '127.0.0.2', { 'x-forwarded-for': hops })).toBe('198.51.100.7');
  });

  test('a client that guesses tokens is throttled whatever address it claims, and no other is', async () => {
    const { url } = await caddyWith();
    const guess = async (from, claimed) => {
      const headers = { authorization: 'Bearer wrong', 'x-forwarded-for': claimed };
      return (await send(`${url}/api/v1/tenants`, { from, headers })).status;
    };
    const statuses = new Set();
    // Twice the limit, because a window may end on the way.
    for (
      let attempt = 0;
      attempt <= 2 * LIMITS.failedAuthenticationsPerMinute && !statuses.has(429);
      attempt++
    )
      statuses.add(await guess('127.0.0.3', `2001:db8::${attempt}`));
    expect([...statuses]).toEqual([401, 429]);
    expect(await guess('127.0.0.4', '127.0.0.3')).toBe(401);
  });

  test('each MCP path keeps its tools, and metrics stay inside', async () => {
    const { url } = await caddyWith();
    const agent = new Caller(url, (await server.tenant()).headers);
    const toolsAt = async (path) =>
      (await agent.send('POST', path, LIST_TOOLS)).body.result.tools.map(({ name }) => name);
    const [all, kb, memory] = await Promise.all(MCP_PATHS.map(toolsAt));
    expect(all).toEqual(expect.arrayContaining([...kb, ...memory]));
    expect([kb, memory].map((tools) => tools.includes('query_documents'))).toEqual([true, false]);
    expect([kb, memory].map((tools) => tools.includes('add_memory'))).toEqual([false, true]);

    const headers = { authorization: `Bearer ${secrets.read('metrics-token')}` };
    for (const path of ['/metrics', '/metrics?all', '//metrics', '/%6Detrics'])
      expect((await send(url + path, { headers })).status).toBe(404);
  });

  test("Caddy's log of a failed request holds no secret and no query", async () => {
    const broken = await serve((_request, response) => response.destroy());
    onTestFinished(broken.close);
    const caddy = await startCaddy(broken.url, secrets.file('proxy-secret'));
    const answer = await send(`${caddy.url}/api/trpc/search?input=confidential`, {
      headers: { referer: `${caddy.url}/t/acme/search?q=confidential`, authorization: 'Bearer confidential' },
      body: {},
    });
    expect(answer.status).toBe(502);
    await expect.poll(() => caddy.log).toContain('/api/trpc/search');
    expect(caddy.log).not.toContain('confidential');
    expect(caddy.log).not.toContain(secrets.read('proxy-secret'));
  });
});
