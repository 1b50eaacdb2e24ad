import { execFile, execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import * as fc from 'fast-check';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { commitAll, folderWith, git, repoWith, writeFiles } from './support/folders';
import { serve } from './support/http';
import { codesOf, contentOf } from './support/lifecycle';
import { TestServer } from './support/server';

let server;
beforeAll(async () => {
  server = await TestServer.start({ BULKHEAD_INDEX_LAYOUT: 'shared' });
});
afterAll(() => server.dispose());

const push = (tenant, folder, ...flags) =>
  server.cli(tenant, ['push', folder, '--repo', 'repo', '--json', ...flags]);
const numbered = (count, text) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`f${at}.md`, text]));

/** Not in step with the test's own process, which has to answer for its stand-in servers meanwhile. */
const gitPush = (folder, tenant, ...args) =>
  promisify(execFile)('git', ['-C', folder, 'push', ...args], {
    env: { ...process.env, BULKHEAD_TOKEN: tenant.token },
  });

function cloneWithRemote(files) {
  const [folder, remote] = [repoWith(files), folderWith({})];
  git(remote, 'init', '--bare');
  git(folder, 'remote', 'add', 'origin', remote);
  return { folder, remote };
}

test('only the difference is sent, and a dry run changes nothing', async () => {
  const tenant = await server.tenant();
  const folder = folderWith({ 'same.md': 'same', 'edited.md': 'old', 'gone.md': 'gone' });
  await push(tenant, folder);
  expect((await push(tenant, folder)).json()).toMatchObject({ totalFiles: 3, sentFiles: 0, ingested: 3 });
  writeFiles(folder, { 'edited.md': 'new' });
  rmSync(join(folder, 'gone.md'));
  expect((await push(tenant, folder, '--dry-run')).json()).toMatchObject({
    needed: ['edited.md'],
    deletedPaths: ['gone.md'],
  });
  expect(await contentOf(tenant)).toMatchObject({ 'edited.md': 'old', 'gone.md': 'gone' });
  expect((await push(tenant, folder)).json()).toMatchObject({ sentFiles: 1, deleted: 1, ingested: 2 });
});

test('a push that would delete most of a sizeable repo is held until it is confirmed', async () => {
  const tenant = await server.tenant();
  await tenant.push(numbered(20, 'kept'));
  const wrongFolder = folderWith({ 'other.md': 'other' });
  expect(await push(tenant, wrongFolder)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('would delete 20 of the 20 files'),
  });
  const deleted = Object.keys(numbered(11)).map((sourcePath) => ({ sourcePath }));
  for (const envelope of [{ deleted }, { manifestSnapshot: { pathsAfterPush: [] } }]) {
    expect(codesOf((await tenant.push({ 'other.md': 'other' }, envelope)).errors)).toEqual([
      'KB_DELETIONS_HELD',
    ]);
  }
  expect(await contentOf(tenant)).toEqual(numbered(20, 'kept'));
  await push(tenant, wrongFolder, '--confirm-deletions');
  expect(await contentOf(tenant)).toEqual({ 'other.md': 'other' });
});

test('of two overlapping syncs only the newer goes on, and another push outdates a comparison', async () => {
  const tenant = await server.tenant();
  const compare = async () => (await tenant.trpc.sync.query({ repoSlug: 'repo', files: [] })).syncId;
  const send = async (syncId, files) => codesOf((await tenant.push(files, { syncId })).errors);
  const older = await compare();
  expect(await send(older, { 'a.md': 'older' })).toEqual([]);
  const newer = await compare();
  expect([await send(newer, { 'a.md': 'newer' }), await send(older, { 'a.md': 'older again' })]).toEqual([
    [],
    ['KB_SYNC_OVERTAKEN'],
  ]);
  await tenant.push({ 'b.md': 'plain' });
  expect(await send(newer, { 'b.md': 'newer' })).toEqual(['KB_SYNC_OUTDATED']);

  const versions = ['one', 'two'].map((text) => numbered(2100, text));
  await Promise.all(versions.map((files) => push(tenant, folderWith(files), '--no-wait')));
  expect(versions).toContainEqual(await contentOf(tenant));
});

test('a repo follows one branch until it is told to switch', async () => {
  const tenant = await server.tenant();
  const folder = repoWith({ 'a.md': 'main' });
  await push(tenant, folder);
  git(folder, 'switch', '--create', 'feature');
  writeFiles(folder, { 'a.md': 'feature' });
  expect(await push(tenant, folder)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('follows the branch main'),
  });
  await push(tenant, folder, '--switch-branch');
  expect((await tenant.trpc.repos.list.query({})).items).toMatchObject([
    { branch: 'feature', headRevision: expect.stringMatching(/-dirty$/) },
  ]);
});

test('the hook pushes commits of its branch only, keeps an earlier hook, and never stops git for an outage', async () => {
  const tenant = await server.tenant();
  const { folder, remote } = cloneWithRemote({ 'a.md': 'committed' });
  const hook = join(folder, '.git/hooks/pre-push');
  const earlier = '#!/bin/sh\n{ basename "$0"; cat; } > seen.txt\n[ ! -e veto ]\n';
  writeFiles(folder, {
    '.git/hooks/pre-push': earlier,
    '.git/info/exclude': 'seen.txt\n',
    'a.md': 'not committed',
  });
  chmodSync(hook, 0o755);
  const install = (...flags) =>
    server.cli(tenant, ['hook', 'install', '--repo', "it's $(a) repo", ...flags], folder);
  await install();
  await install();
  await gitPush(folder, tenant, 'origin', 'main');
  expect(readFileSync(join(folder, 'seen.txt'), 'utf8')).toMatch(
    /^pre-push\nrefs\/heads\/main \w+ refs\/heads\/main 0+\n$/,
  );
  commitAll(folder);
  await gitPush(folder, tenant, 'origin', 'main:feature');
  writeFiles(folder, { veto: '' });
  await expect(gitPush(folder, tenant, 'origin', 'main')).rejects.toThrow('failed to push');
  expect(await contentOf(tenant, "it's $(a) repo")).toEqual({ 'a.md': 'committed' });

  rmSync(join(folder, 'veto'));
  const silent = await serve(() => {});
  onTestFinished(silent.close);
  await install('--url', silent.url);
  expect((await gitPush(folder, tenant, 'origin', 'main')).stderr).toContain('was not updated');
  expect(git(remote, 'rev-parse', 'main')).toBe(git(folder, 'rev-parse', 'main'));
  await server.cli(tenant, ['hook', 'uninstall'], folder);
  expect(readFileSync(hook, 'utf8')).toBe(earlier);
});

test('after a random git history, pushed by the hook, the server equals a fresh push of the last commit', async () => {
  const path = fc.constantFrom('a.md', 'b c.txt', 'docs/é.md', 'docs/d"e.md', 'src/f.py', '設計.md');
  const step = fc.oneof(
    { weight: 4, arbitrary: fc.record({ write: path, text: fc.lorem({ maxCount: 6 }) }) },
    { weight: 2, arbitrary: fc.record({ rename: path, to: path }) },
    { weight: 1, arbitrary: fc.record({ remove: path }) },
    { weight: 1, arbitrary: fc.record({ rewind: fc.integer({ min: 1, max: 3 }) }) },
  );
  const [history] = await fc.sample(
    fc.array(fc.array(step, { minLength: 2, maxLength: 4 }), { minLength: 14, maxLength: 14 }),
    { seed: 6, numRuns: 1 },
  );
  expect(new Set(history.flat().map((change) => Object.keys(change)[0]))).toEqual(
    new Set(['write', 'rename', 'remove', 'rewind']),
  );
  const [tenant, fresh] = [await server.tenant(), await server.tenant()];
  const { folder, remote } = cloneWithRemote({ 'README.md': 'Read me.' });
  for (let padding = 0; padding < 30; padding++) commitAll(folder);
  await server.cli(tenant, ['hook', 'install', '--repo', 'repo'], folder);

  for (const changes of history) {
    for (const { write, text, rename, to, remove, rewind } of changes) {
      if (write) writeFiles(folder, { [write]: text });
      if (remove) rmSync(join(folder, remove), { force: true });
      if (rewind) git(folder, 'reset', '--hard', `HEAD~${rewind}`);
      if (!rename || !existsSync(join(folder, rename)) || rename === to) continue;
      writeFiles(folder, { [to]: '' });
      renameSync(join(folder, rename), join(folder, to));
    }
    commitAll(folder);
    await gitPush(folder, tenant, '--force', 'origin', 'main');
  }

  const shallow = folderWith({});
  git(shallow, 'clone', '--depth=1', '--branch=main', `file://${remote}`, '.');
  await push(fresh, shallow);
  expect(Object.keys(await contentOf(fresh)).length).toBeGreaterThan(2);
  expect(await contentOf(tenant)).toEqual(await contentOf(fresh));
  expect((await push(tenant, shallow)).json()).toMatchObject({ sentFiles: 0, deleted: 0 });
});

test('the CLI that the server offers is one small file that needs nothing else', async () => {
  const tenant = await server.tenant();
  const file = join(folderWith({}), 'bulkhead.mjs');
  writeFileSync(file, await (await fetch(`${server.url}/cli/bulkhead.mjs`)).text());
  expect(readFileSync(file).length).toBeLessThan(2_000_000);
  const run = (...args) =>
    execFileSync(process.execPath, [file, ...args], {
      env: { BULKHEAD_URL: server.url, BULKHEAD_TOKEN: tenant.token },
      encoding: 'utf8',
      stdio: 'pipe',
    });
  run('push', folderWith({ 'a.md': 'anchor' }), '--repo', 'repo');
  expect(run('search', 'anchor')).toContain('a.md');
  expect(() => run('serve')).toThrow('the client alone');
});
