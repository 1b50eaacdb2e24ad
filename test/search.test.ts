import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { serve } from './support/http';
import { pathsOf, record } from './support/lifecycle';
import { TestServer } from './support/server';

const DEEP = 'a/b/c/d/e/f/g/h/i/j/k';
const FILES = {
  'src/net/url.ts':
    'export function parseUrl(text: string) {\n  if (!text) throw new Error("it is not what was asked for");\n  return new Address(text.trim().toLowerCase());\n}\n',
  'src/tide.py':
    'class Tide:\n    def height(self):\n        return self.gauge.metres_above(self.datum) + self.surge_correction(self.pressure)\n',
  'src/network.md': '# Ferries\n\nWhat was it asked for? Not tide height. 数据库连接超时后自动重试\n',
  'test/url.test.ts': 'function checks() { parseUrl(parseUrl("url")); }\n',
  [`${DEEP}/one/x.txt`]: 'One.',
  [`${DEEP}/two/x.txt`]: 'Two.',
  // More than an index is asked for, so that a filter applied afterwards would find nothing.
  ...Object.fromEntries(
    Array.from({ length: 70 }, (_, at) => [`notes/${at}.txt`, `parseUrl: parse URL ${at}, tide height`]),
  ),
};

const chat = { status: 200, prompts: [] };
let chatServer;
let server;
let tenant;
beforeAll(async () => {
  chatServer = await serve(async (request, response) => {
    chat.prompts.push((await json(request)).messages[1].content);
    response
      .writeHead(chat.status)
      .end(JSON.stringify({ choices: [{ message: { content: 'Written [1].' } }] }));
  });
  server = await TestServer.start({ BULKHEAD_CHAT_URL: chatServer.url, BULKHEAD_CHAT_MODEL: 'mock' });
  tenant = await server.tenant();
  await tenant.push(FILES);
  await vi.waitUntil(async () => (await tenant.trpc.indexing.status.query({})).pending === 0, 100_000);
});
afterAll(async () => {
  await server.dispose();
  chatServer.close();
});

test.each([
  ['parseUrl', 'src/net/url.ts'],
  ['`parseUrl()`', 'src/net/url.ts'],
  ['Tide::height', 'src/tide.py'],
  ['tide.py', 'src/tide.py'],
  ['net/url.ts', 'src/net/url.ts'],
  ['it is not what was asked for', 'src/net/url.ts'],
])('%s puts %s first', async (query, path) => {
  for (const mode of ['keyword', 'hybrid'])
    expect((await tenant.search(query, { mode }))[0].sourcePath).toBe(path);
});

test.each([
  [{ paths: ['./src/net/'] }, ['src/net/url.ts']],
  [{ paths: ['test', 'src/tide.py'] }, ['src/tide.py', 'test/url.test.ts']],
  [{ languages: ['typescript'] }, ['src/net/url.ts', 'test/url.test.ts']],
  [{ kinds: ['function'], paths: ['src'] }, ['src/net/url.ts']],
  [{ paths: [`${DEEP}/two`] }, [`${DEEP}/two/x.txt`]],
  [{ languages: [] }, []],
])('%j narrows every mode', async (filter, paths) => {
  for (const mode of ['keyword', 'vector', 'hybrid']) {
    const found = await tenant.search('parse URL, tide height, one or two', { mode, ...filter });
    expect([...new Set(pathsOf(found))].sort()).toEqual(paths);
  }
});

test('a wildcard in a path and a misnamed filter are refused, not ignored', async () => {
  expect((await tenant.rest('POST', '/search', { query: 'url', repo: 'other' })).body.message).toContain(
    '"repo"',
  );
  await expect(tenant.search('url', { paths: ['src/*.ts'] })).rejects.toThrow('wildcards');
});

test("a raw file's type follows from its path", async () => {
  const ranked = async (type) =>
    (await tenant.trpc.documents.query.query({ query: 'url', type })).results.map(({ source }) => source);
  expect([await ranked('test'), await ranked('src')]).toEqual([
    ['test/url.test.ts'],
    ['src/net/url.ts', 'src/tide.py'],
  ]);
});

test('a hit names the words that matched, as its text spells them', async () => {
  const [hit] = await tenant.search('the ferry 自动重', { mode: 'keyword' });
  expect(hit.matches).toEqual(['Ferries', '自动重']);
});

test('of a long record, the part that matches is returned', async () => {
  const other = await server.tenant();
  const content = `${'filler\n'.repeat(3000)}plover\n`;
  await other.push({}, { files: [record(other.slug, { content, line_start: 1 })], waitMs: 0 });
  const [hit] = await other.search('plover', { mode: 'keyword' });
  expect(hit).toMatchObject({ truncated: true, lineEnd: 3001, content: content.slice(-507) });
});

test("an answer is written from the caller's passages alone, and they stand in when the model fails", async () => {
  await (await server.tenant()).push({ 'theirs.ts': 'function parseUrl() { return "heron-71"; }' });
  const ask = () => tenant.trpc.documents.ask.query({ query: 'parseUrl', limit: 3 });
  const written = await ask();
  expect(written).toMatchObject({ answer: 'Written [1].', degraded: false });
  expect(written.references[0]).toMatchObject({ name: 'parseUrl', source: 'src/net/url.ts' });
  expect(chat.prompts).toEqual([
    expect.stringMatching(/^\[1\] src\/net\/url.ts:1-4\nexport function parseUrl/),
  ]);
  expect(chat.prompts[0]).not.toContain('heron');

  chat.status = 401;
  expect(await ask()).toMatchObject({
    answer: expect.stringContaining('export function parseUrl'),
    degraded: true,
    degradedCode: 'chat_failed',
    reason: expect.stringContaining('401'),
  });
});
