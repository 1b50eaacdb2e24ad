import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { chromaPidOf } from './support/chroma';
import { isExternal } from './support/engines';
import { folderWith } from './support/folders';
import {
  contentOf,
  LAYOUTS,
  ownServer,
  pathsOf,
  serverWithMockEmbedder,
  untilIndexed,
} from './support/lifecycle';
import { runCli } from './support/server';

test('after kill -9 during a push, each file is wholly old or wholly new, and indexing finishes by itself', async () => {
  const { server } = await serverWithMockEmbedder();
  const tenant = await server.tenant();
  const version = (word) =>
    Object.fromEntries(
      Array.from({ length: 1200 }, (_, at) => [
        `f${at}.md`,
        [1, 2, 3].map((part) => `# ${word} ${at} ${part}\n\nText.\n`).join(''),
      ]),
    );
  const [before, after] = [version('old'), version('new')];
  await tenant.push(before, { waitMs: 0 });

  const cutOff = tenant.push(after).catch((error) => error);
  await expect
    .poll(() => server.sql("SELECT 1 FROM Chunk WHERE name LIKE 'new%' LIMIT 1"), { interval: 5 })
    .toHaveLength(1);
  await server.stop('SIGKILL');
  expect(await cutOff).toBeInstanceOf(Error);
  await expect.poll(() => chromaPidOf(server)).toBeUndefined();
  await server.start();

  const states = Object.entries(await contentOf(tenant)).map(([path, text]) =>
    text === before[path] ? 'old' : text === after[path] ? 'new' : 'mixed',
  );
  expect([states.length, new Set(states)]).toEqual([1200, new Set(['old', 'new'])]);
  expect((await tenant.trpc.pushes.list.query({})).items[0].status).toBe('failed');
  await untilIndexed(tenant);
  await expect
    .poll(() => server.operator.trpc.indexing.check.query({ tenant: tenant.slug }))
    .toMatchObject({ records: 3600, falseStamps: 0, missing: 0 });
  expect((await server.operator.trpc.audit.verify.query({})).ok).toBe(true);
});

describe.skipIf(isExternal).each(LAYOUTS)('in the %s layout', (layout) => {
  test('deleting index/, stopped or running, or changing layout, costs no embedding', async () => {
    const { server, embedder } = await serverWithMockEmbedder({ BULKHEAD_INDEX_LAYOUT: layout });
    const tenant = await server.tenant();
    await tenant.push({ 'a.md': 'anchor chain', 'b.md': 'bilge pump' });
    const wipe = () => rmSync(join(server.home, 'index'), { recursive: true, maxRetries: 5 });
    async function expectHealed() {
      for (const mode of ['vector', 'keyword']) {
        await expect
          .poll(() => tenant.trpc.search.query({ query: 'pump', mode, limit: 1 }))
          .toMatchObject({ degraded: false, results: [{ sourcePath: 'b.md' }] });
      }
      expect(embedder.inputs().filter((text) => text !== 'pump')).toEqual(['anchor chain', 'bilge pump']);
    }

    await server.stop();
    wipe();
    await server.start();
    await expectHealed();

    const pid = chromaPidOf(server);
    wipe();
    await expect.poll(() => chromaPidOf(server)).not.toBeOneOf([pid, undefined]);
    await expectHealed();

    await server.restart({ BULKHEAD_INDEX_LAYOUT: LAYOUTS.find((other) => other !== layout) });
    await expectHealed();
  });
});

test.skipIf(isExternal)('a crashed Chroma is restarted, and Ctrl-C leaves no child', async () => {
  const server = await ownServer();
  const tenant = await server.tenant();
  await tenant.push({ 'a.md': 'The pier freezes.' });
  const pid = chromaPidOf(server);
  process.kill(pid, 'SIGKILL');
  await expect
    .poll(async () => pathsOf(await tenant.search('icy jetty', { mode: 'vector' })))
    .toEqual(['a.md']);
  expect(chromaPidOf(server)).not.toBeOneOf([pid, undefined]);
  await server.stop('SIGINT');
  expect([server.process.exitCode, chromaPidOf(server)]).toEqual([0, undefined]);
});

test.skipIf(isExternal || process.platform !== 'linux')(
  'a Chroma that runs but cannot write is restarted',
  async () => {
    const { server } = await serverWithMockEmbedder();
    const tenant = await server.tenant();
    await tenant.push({ 'a.md': 'anchor chain' });
    execFileSync('prlimit', [`--pid=${chromaPidOf(server)}`, '--fsize=0']);
    await tenant.push({ 'b.md': 'bilge pump' });
    await untilIndexed(tenant);
    expect(pathsOf(await tenant.search('pump', { mode: 'vector', limit: 1 }))).toEqual(['b.md']);
    expect(server.output).toContain('Chroma fails to write; restarting it');
  },
);

test('a misspelt setting is named, and what stops a start is told in one line', async () => {
  const server = await ownServer({ BULKHEAD_BACKUP_ULR: 'elsewhere' });
  expect(server.output).toContain('BULKHEAD_BACKUP_ULR is not a setting');
  const elsewhere = { BULKHEAD_HOME: folderWith({}) };
  for (const [settings, line] of [
    [{ BULKHEAD_HOME: server.home }, 'Another Bulkhead is running on'],
    [{ ...elsewhere, PORT: server.settings.PORT }, 'is taken'],
    [{ ...elsewhere, PORT: 'eighty' }, 'PORT: must be a whole number'],
    [{ ...elsewhere, BULKHEAD_SPOOF_MODE: 'ignore' }, 'BULKHEAD_SPOOF_MODE: must be overwrite or reject'],
    [{ ...elsewhere, BULKHEAD_BOOTSTRAP_TOKEN: 'short' }, 'at least 32 characters'],
    [
      { ...elsewhere, BULKHEAD_SECRET_FILE: join(server.home, 'missing') },
      'BULKHEAD_SECRET_FILE cannot be read',
    ],
  ]) {
    const { code, stderr } = await runCli(['serve'], settings);
    expect([code, stderr.trimEnd().split('\n')]).toEqual([1, [expect.stringContaining(line)]]);
  }
  expect((await server.nobody.send('GET', '/readyz')).status).toBe(200);
});
