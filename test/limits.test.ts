import { afterAll, beforeAll, expect, test } from 'vitest';
import { contentOf } from './support/lifecycle';
import { TestServer } from './support/server';

let server;
let tenant;
beforeAll(async () => {
  server = await TestServer.start();
  tenant = await server.tenant();
});
afterAll(() => server.dispose());

test('a 50 MB envelope passes', async () => {
  const big = await server.tenant({ label: 'check' });
  const files = Array.from({ length: 500 }, (_, at) => ({
    sourcePath: `f${at}.txt`,
    content: `entry ${at}${' '.repeat(100_000)}end\n`,
  }));
  const { status, body } = await big.rest('POST', '/ingest', { repoSlug: 'repo', files, waitMs: 0 });
  expect([status, body.changedFiles, body.errors]).toEqual([200, 500, []]);
  await server.operator.trpc.tenants.remove.mutate({ tenant: big.slug, confirm: big.slug });
});

test.each([
  ['a push over 128 MiB', '/api/v1/ingest', () => Buffer.alloc(129 * 2 ** 20, ' '), '128 MiB'],
  ['a search over 1 MiB', '/api/trpc/search', () => JSON.stringify({ query: 'x'.repeat(2 ** 20) }), '1 MiB'],
  ['deep nesting', '/mcp', () => '['.repeat(1e6), '64 levels'],
  ['a great many values', '/api/v1/ingest', () => `{"files":[${'0,'.repeat(5e6)}0]}`, '5,000,000 values'],
  [
    'too many files',
    '/api/trpc/ingest',
    () => ({ files: new Array(100_001).fill({}) }),
    'the limit is 100,000',
  ],
])('%s gets a 413 that names the limit', async (_, path, body, limit) => {
  expect(await tenant.send('POST', path, body())).toMatchObject({
    status: 413,
    text: expect.stringContaining(limit),
  });
});

test('a tenant over its rate gets a 429, and no other tenant does', async () => {
  const hasty = await server.tenant({ requestsPerMinute: 3 });
  const answers = [];
  for (let call = 0; call < 4; call++) answers.push(await hasty.rest('GET', '/repos'));
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 429]);
  expect(Number(answers[3].headers.get('retry-after'))).toBeGreaterThan(0);
  expect((await tenant.rest('GET', '/repos')).status).toBe(200);
});

test('a bad request names its cause', async () => {
  const search = (body, headers) => tenant.rest('POST', '/search', body, headers);
  expect(await search('{"query":')).toMatchObject({
    status: 400,
    body: { message: expect.stringContaining('not valid JSON') },
  });
  expect(await search('[]')).toMatchObject({
    status: 400,
    body: { message: 'The body must be a JSON object.' },
  });
  expect(await search({ query: ' ', limit: 0 })).toMatchObject({
    status: 400,
    body: { message: expect.stringMatching(/query: must not be blank; limit: /) },
  });
  expect(await search('query=x', { 'content-type': 'application/x-www-form-urlencoded' })).toMatchObject({
    status: 415,
  });
  expect(await tenant.rest('GET', '/repos/file?repo=r')).toMatchObject({
    status: 400,
    body: { data: { fieldErrors: { path: expect.any(String) } } },
  });
});

test.each([
  ['UTF-8 with a byte order mark', (json) => Buffer.from(`\uFEFF${json}`)],
  ['UTF-16', (json) => Buffer.from(`\uFEFF${json}`, 'utf16le')],
  ['Windows-1252', (json) => Buffer.from(json, 'latin1')],
])('an envelope saved as %s is read', async (repoSlug, encode) => {
  await tenant.rest(
    'POST',
    '/ingest',
    encode(JSON.stringify({ repoSlug, files: [{ sourcePath: 'é.md', content: 'Höhe' }] })),
  );
  expect(await contentOf(tenant, repoSlug)).toEqual({ 'é.md': 'Höhe' });
});
