import { execFileSync } from 'node:child_process';
import { appendFileSync, copyFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { localParser } from '@/cli/parser/local';
import { folderWith } from './support/folders';
import { codesOf, contentOf } from './support/lifecycle';
import { BY_LINE, parserPackage } from './support/parsers';
import { ROOT, runCli, TestServer } from './support/server';

let server;
beforeAll(async () => {
  server = await TestServer.start();
});
afterAll(() => server.dispose());

const NOTEBOOK = join(ROOT, 'examples/parsers/notebook');
const packageWith = (source) =>
  folderWith({ 'parser.json': parserPackage().manifest, 'parser.js': source, 'samples/a.log': 'Tide.\r\n' });

test('an author gets from nothing to a submission, reviewed or signed', async () => {
  const [agent, folder] = [await server.tenant(), folderWith({})];
  const cli = (...args) => server.cli(agent, ['parser', ...args, '--json'], folder);
  await cli('init', 'faq');
  expect((await cli('init', 'faq')).stderr).toContain('already exists');
  expect((await cli('test', 'faq')).json().results[0].chunks).toHaveLength(2);
  expect((await cli('submit', 'faq')).json()).toMatchObject({ parserId: 'faq', status: 'pending' });

  await cli('keygen');
  const trust = (file) =>
    server.operator.trpc.publisherKeys.trust.mutate({
      name: 'Author',
      publicKey: readFileSync(join(folder, file), 'utf8'),
      tenants: [agent.slug],
    });
  await expect(trust('publisher.key')).rejects.toThrow('This is a private key');
  await trust('publisher.pub');
  expect((await cli('sign', 'faq', '--key', 'publisher.pub')).stderr).toContain('private key in PEM form');
  const { digest } = (await cli('sign', 'faq', '--key', 'publisher.key')).json();
  expect((await cli('submit', 'faq')).json()).toMatchObject({ digest, origin: 'signed', status: 'approved' });

  appendFileSync(join(folder, 'faq/parser.js'), '\n');
  expect(await cli('submit', 'faq')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('changed after signing'),
  });
  await cli('submit', 'faq', '--unsigned');
  expect((await cli('list')).json().items.map(({ status }) => status)).toEqual([
    'pending',
    'approved',
    'superseded',
  ]);
});

test('the CLI, alone in a folder and under 2 MB, runs the example in the sandbox', () => {
  const alone = join(folderWith({}), 'bulkhead.mjs');
  copyFileSync(join(ROOT, 'dist/cli.js'), alone);
  expect(statSync(alone).size).toBeLessThan(2_000_000);
  const { results } = JSON.parse(
    execFileSync(process.execPath, [alone, 'parser', 'test', NOTEBOOK, '--json']),
  );
  expect(results[0].chunks).toMatchObject([
    { kind: 'doc-section', name: 'Tidal range' },
    { kind: 'code-cell', name: 'Tidal range', content: expect.stringMatching(/Output:\n3\.9$/) },
    { kind: 'doc-section', name: 'Slack water' },
  ]);
});

test.each([
  [
    'a class with parse',
    'export default class { parse(content, source) { return [{ type: "tide", name: "n", content, source, extra: 1 }]; } }',
  ],
  [
    'a static parse',
    'export class ParserClass { static parse(content) { return [{ kind: "tide", name: "n", content }]; } }',
  ],
  [
    'parseIngestionFile',
    `export async function parseIngestionFile(file, { tenantContext }) {
      return [{ ...file, ...tenantContext, schemaVersion: '1.0.0', rootKind: 'bare-repo', hashInputs: ['content'], parserId: 'p', parserVersion: '1.0.0', kind: 'tide', name: 'n' }];
    }`,
  ],
])("Neo.mjs's shape works: %s", async (_, source) => {
  const { results } = (await runCli(['parser', 'test', packageWith(source), '--json'])).json();
  expect(results).toMatchObject([{ error: null, chunks: [{ kind: 'tide', name: 'n', content: 'Tide.\n' }] }]);
});

test.each([
  ['export default () => [{ content: process.env.HOME }];', "'process' is not defined (line 1)"],
  ['export default () => [{ content: 1 }];', 'piece 0 is invalid: content'],
  ['export const other = 1;', 'exports no default function'],
])('parser test fails where the server would: %s', async (source, cause) => {
  expect(await runCli(['parser', 'test', packageWith(source)])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(cause),
  });
});

test('push --parser needs no approval, replaces its records, and keeps a file on which it fails', async () => {
  const agent = await server.tenant();
  const parser = join(packageWith(BY_LINE), 'parser.js');
  const repo = folderWith({ 'a.log': 'One.\nTwo.\n', 'b.md': 'Plain.' });
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.test', ...args], {
      cwd: repo,
      stdio: 'ignore',
    });
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']]) git(...args);
  const push = async () =>
    (
      await server.cli(agent, ['push', repo, '--repo', 'repo', '--parser', parser, '--no-wait', '--json'])
    ).json();
  expect(await push()).toMatchObject({ errors: [], ingested: 3 });

  writeFileSync(parser, "import { sep } from 'node:path/posix'; export default () => [{ content: sep }];");
  expect((await push()).errors).toEqual([]);
  expect(await contentOf(agent)).toEqual({ 'a.log': '/', 'b.md': 'Plain.' });

  for (const body of ['{ throw new Error("No."); }', 'new Promise(() => {})']) {
    writeFileSync(parser, `export default () => ${body};`);
    expect(codesOf((await push()).errors)).toEqual(['KB_FILE_PARSE_FAILED']);
    expect(await contentOf(agent)).toEqual({ 'a.log': '/', 'b.md': 'Plain.' });
  }
});

test('a parser without a manifest takes every text file, and leaves documents to the server', async () => {
  const parse = await localParser(join(folderWith({ 'mine.mjs': BY_LINE }), 'mine.mjs'), 'acme', 'repo');
  expect(await parse({ sourcePath: 'a.md', content: 'One.' })).toMatchObject({
    records: [{ parserId: 'mine', content: 'One.' }],
  });
  expect(await parse({ sourcePath: 'a.pdf', content: 'JVBERi0=', encoding: 'base64' })).toBeUndefined();
});
