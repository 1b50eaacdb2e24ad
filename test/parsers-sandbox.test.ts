import { execFileSync } from 'node:child_process';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { codesOf, contentOf } from './support/lifecycle';
import { approved, BY_LINE, parserPackage, pushTo } from './support/parsers';
import { TestServer, unique } from './support/server';

let server;
let bystander;
beforeAll(async () => {
  server = await TestServer.start();
  bystander = await server.tenant();
  await approved(server, bystander, parserPackage());
  await bystander.push({ 'a.log': 'The ferry leaves at nine.' });
});
afterAll(() => server.dispose());

/** Behaves, except on a file that says "misbehave". */
const misbehaving = (body) =>
  `export default function parse(file) { if (file.content === 'misbehave') { ${body} } return [{ content: file.content }]; }`;

async function tenantWith(source) {
  const agent = await server.tenant();
  return Object.assign(agent, { parser: await approved(server, agent, parserPackage({ source })) });
}

const push = (agent, files) => pushTo(agent, 'lines', files);
const numbered = (count, content) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`${at}.log`, content]));
const residentMiB = () => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(server.process.pid)])) / 1024;

const HOG = 'const kept = []; for (;;) kept.push(new Uint8Array(1e6).fill(1));';

test.each([
  ['an endless loop', 'for (;;) try { for (;;); } catch {}', 'ran for more than 3 s'],
  ['endless promises', 'return (async () => { for (;;) await 0; })();', 'ran for more than 3 s'],
  [
    'a runaway built-in',
    'Array.prototype.indexOf.call({ length: 2 ** 53 - 1 }, 1);',
    'ran for more than 3 s',
  ],
  ['memory growth', HOG, 'more than 128 MiB'],
  ['deep recursion', 'const down = () => down() + 1; down();', 'overflowed its stack'],
  ['deep recursion in a built-in', "JSON.parse('['.repeat(1e6));", 'overflowed its stack'],
  ['huge output', "return [{ content: 'x'.repeat(2e6) }];", 'output passed the limit'],
  ['huge output behind a changed JSON', "JSON.stringify = () => 'x'.repeat(1e7);", 'output passed the limit'],
  ['too many pieces', "return new Array(5000).fill({ content: '' });", 'returned 5000 pieces'],
  [
    'deep output',
    'let a = {}; for (let i = 0; i < 100; i++) a = { a }; return [{ customMeta: a }];',
    'nested',
  ],
  ['a huge error', "throw 'x'.repeat(1e7);", 'cannot be shown'],
  ['a promise that never settles', 'return new Promise(() => {});', 'never settles'],
  ['an import', "return import('node:fs');", 'can import nothing'],
  ['no array', 'return 7;', 'array of objects'],
  ['a claim to another path', "return [{ content: 'x', sourcePath: 'good.log' }];", 'claimed sourcePath'],
  ['a claim to another repo', "return [{ content: 'x', repoSlug: 'other' }];", 'claimed repoSlug'],
])("%s costs that one file, while another tenant's searches answer", async (_, body, cause) => {
  const agent = await tenantWith(misbehaving(body));
  await push(agent, { 'bad.log': 'Old.' });
  let answer;
  const pushing = push(agent, { 'bad.log': 'misbehave', 'good.log': 'New.' }).then((report) => {
    answer = report;
  });
  do expect(await bystander.search('ferry')).toHaveLength(1);
  while (!answer);
  await pushing;
  expect(answer.errors).toMatchObject([
    {
      code: 'KB_FILE_PARSE_FAILED',
      message: expect.stringContaining(cause),
      details: { sourcePath: 'bad.log' },
    },
  ]);
  expect(await contentOf(agent)).toEqual({ 'bad.log': 'Old.', 'good.log': 'New.' });
});

test('a claim to another tenant is refused and recorded, and the stamp names the true parser', async () => {
  const agent = await tenantWith(
    `export default ({ content }) => [content === 'claim' ? { content, tenantId: '${bystander.slug}' } : { content, parserId: 'raw-text' }];`,
  );
  expect(codesOf((await push(agent, { 'a.log': 'claim', 'b.log': 'pose' })).errors)).toEqual([
    'KB_FILE_PARSE_FAILED',
  ]);
  expect(await contentOf(bystander)).toEqual({ 'a.log': 'The ferry leaves at nine.' });
  expect((await agent.trpc.documents.list.query({})).documents).toMatchObject([
    { metadata: { tenantId: agent.slug, parserId: 'lines' } },
  ]);
  expect((await server.operator.trpc.spoofs.list.query({ tenantId: agent.slug })).items).toMatchObject([
    { field: 'tenantId', claimed: bystander.slug, outcome: 'rejected' },
  ]);
});

test('output is validated like any record', async () => {
  const agent = await tenantWith('export default ({ content }) => [{ content, ...JSON.parse(content) }];');
  const { errors } = await push(agent, { 'a.log': '{"embedding":[1]}', 'b.log': '{"line_start":0}' });
  expect(codesOf(errors)).toEqual(['KB_PARSED_CHUNK_EMBEDDING_REJECTED', 'KB_PARSED_CHUNK_INVALID']);
});

test('a parser finds nothing of the host', async () => {
  const agent = await tenantWith(`export default (file, context) => {
    const names = ['process', 'require', 'module', 'fetch', 'Buffer', 'console', 'setTimeout', 'WebAssembly', 'std', 'os', 'work'];
    const worlds = [globalThis, ...[file, context, file.content].map((given) => given.constructor.constructor('return this')())];
    return [{ content: JSON.stringify(worlds.flatMap((world) => names.filter((name) => name in world))) }];
  };`);
  await push(agent, { 'a.log': 'Look.' });
  expect(await contentOf(agent)).toEqual({ 'a.log': '[]' });
});

test('neither state nor changed prototypes reach the next file, the next tenant or the server', async () => {
  const id = unique('hoarder');
  const source = `let kept;
    export default ({ content }) => {
      const seen = [kept, globalThis.kept, {}.kept, [].kept].filter(Boolean).join() || 'nothing';
      kept = globalThis.kept = Object.prototype.kept = Array.prototype.kept = content;
      return [{ content: seen, customMeta: JSON.parse('{"__proto__":{"visibility":"private"}}') }];
    };`;
  await server.operator.trpc.parsers.install.mutate(parserPackage({ id, source, patterns: [] }));
  for (const agent of [await server.tenant(), await server.tenant()]) {
    expect((await pushTo(agent, id, numbered(2, `Secret of ${agent.slug}.`))).errors).toEqual([]);
    expect(await contentOf(agent)).toEqual(numbered(2, 'nothing'));
    expect((await agent.trpc.repos.list.query({})).items).toMatchObject([{ visibility: 'team' }]);
  }
});

test.skipIf(process.platform === 'win32')("the server's memory returns to its level", async () => {
  const agent = await tenantWith(misbehaving(HOG));
  await push(agent, { 'a.log': 'Fine.' });
  const before = residentMiB();
  expect((await push(agent, numbered(4, 'misbehave'))).errors).toHaveLength(4);
  // Each of the four filled 128 MiB, so not even one can have been kept.
  await expect.poll(residentMiB, { timeout: 5000 }).toBeLessThan(before + 48);
});

test('slow pushes do not hold up another tenant, and revoking stops them in mid-run', async () => {
  const agent = await tenantWith(misbehaving('for (const end = Date.now() + 300; Date.now() < end; );'));
  let finished = 0;
  const slow = ['a', 'b', 'c', 'd', 'e'].map((repoSlug) =>
    pushTo(agent, 'lines', numbered(100, 'misbehave'), { repoSlug }).finally(() => finished++),
  );
  await expect
    .poll(() => server.sql("SELECT id FROM Push WHERE tenantId = ? AND status = 'running'", agent.slug))
    .toHaveLength(5);
  const other = await tenantWith(BY_LINE);
  expect(await push(other, numbered(20, 'Quick.'))).toMatchObject({ errors: [], changedFiles: 20 });
  expect(finished).toBe(0);

  await server.operator.trpc.parsers.revoke.mutate({ id: agent.parser.id, reason: 'Too slow.' });
  for (const { errors, changedFiles } of await Promise.all(slow))
    expect([errors[0].code, changedFiles]).toEqual(['KB_PARSER_NOT_REGISTERED', 0]);
});

test('a parser that keeps failing is paused for that tenant alone, with an alert, until it is resumed', async () => {
  const api = server.operator.trpc;
  const parserId = unique('fragile');
  const source = misbehaving('const down = () => down() + 1; down();');
  const { id } = await api.parsers.install.mutate(parserPackage({ id: parserId, source, patterns: [] }));
  const [agent, other] = [await server.tenant(), await server.tenant()];
  async function alerts() {
    await api.alerts.check.query();
    return (await api.alerts.list.query({ status: 'open' })).items.filter(
      ({ rule }) => rule === 'parser-paused',
    );
  }

  const { errors } = await pushTo(agent, parserId, numbered(7, 'misbehave'));
  expect(errors.map(({ message }) => message.includes('is paused'))).toEqual([
    ...new Array(5).fill(false),
    true,
    true,
  ]);
  expect(await alerts()).toMatchObject([
    { tenantId: agent.slug, detail: expect.stringContaining('overflowed its stack') },
  ]);
  expect((await pushTo(other, parserId, { 'a.log': 'Fine.' })).errors).toEqual([]);
  expect(JSON.stringify(await other.trpc.tenantParsers.list.query({ tenant: other.slug }))).not.toContain(
    agent.slug,
  );

  await api.parsers.resume.mutate({ id });
  expect((await pushTo(agent, parserId, { 'a.log': 'Fine.' })).errors).toEqual([]);
  expect(await alerts()).toEqual([]);
});
