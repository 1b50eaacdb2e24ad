import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { commitAll, folderWith, git, repoWith, writeFiles } from './support/folders';
import { contentOf } from './support/lifecycle';
import { runCli, TestServer } from './support/server';
import { removeFromHome } from './support/wipes';

let server;
beforeAll(async () => {
  server = await TestServer.start({ BULKHEAD_INDEX_LAYOUT: 'shared' });
});
afterAll(() => server.dispose());

const push = (tenant, folder, ...flags) =>
  server.cli(tenant, ['push', folder, '--repo', 'repo', '--json', ...flags]);

test('from a new tenant to a search result, and a revoked token', async () => {
  const operator = (...args) => server.cli(server.operator, args);
  await operator('tenant', 'create', 'acme', '--max-chunks', '100');
  expect((await operator('tenant', 'update', 'acme', '--max-chunks', 'none', '--json')).json()).toMatchObject(
    { name: 'acme', maxChunks: null },
  );
  const agent = server.as(
    (await operator('token', 'create', 'ci', '--tenant', 'acme', '--expires', 'never')).stdout.trim(),
  );
  await push(agent, folderWith({ 'ops/winter.md': '# Winter\n\nThe pier closes in \u001b[31mice.\n' }));
  expect((await server.cli(agent, ['search', 'frozen', 'harbour'])).stdout).toBe(
    'ops/winter.md:1-3  repo\n    # Winter\n    The pier closes in \\u{1b}[31mice.\n\n',
  );
  expect((await server.cli(agent, ['search', 'ice', '--repo', 'rep'])).stderr).toContain('no repo rep.');

  const [token] = (await operator('token', 'list', '--tenant', 'acme', '--json')).json().items;
  expect(token).toMatchObject({ expiresAt: null, identity: { name: 'ci' } });
  await operator('token', 'revoke', token.id, '--tenant', 'acme');
  expect(await server.cli(agent, ['search', 'ice'])).toMatchObject({
    code: 1,
    stderr: 'bulkhead: This token has been revoked.\n',
  });
});

test('lists show when a token ends, and when a tenant will be erased', async () => {
  const operator = (...args) => server.cli(server.operator, args);
  await operator('tenant', 'create', 'leaver');
  const issued = await operator('token', 'create', 'ci', '--tenant', 'leaver', '--expires', '1d', '--json');
  expect((await operator('token', 'list', '--tenant', 'leaver')).stdout).toContain(issued.json().expiresAt);
  const { eraseAt } = (await operator('tenant', 'erase', 'leaver', '--yes', '--json')).json();
  expect((await operator('tenant', 'list')).stdout).toContain(`to be erased at ${eraseAt}`);
  expect((await operator('tenant', 'erase', 'leaver', '--cancel')).stdout).toBe(
    'leaver will not be erased, and is suspended.\n',
  );
});

test('files with unusual names appear, change and go', async () => {
  const tenant = await server.tenant();
  const named = (text) =>
    Object.fromEntries(['docs/résumé 2.md', '設計/概要.md', 'a"b.md'].map((path) => [path, text]));
  const folder = repoWith({ ...named('first'), 'kept.md': 'kept' });
  for (const text of ['first', 'second']) {
    writeFiles(folder, named(text));
    await push(tenant, folder);
    expect(await contentOf(tenant)).toEqual({ ...named(text), 'kept.md': 'kept' });
  }
  for (const path of Object.keys(named(''))) rmSync(join(folder, path));
  const head = commitAll(folder);
  expect((await push(tenant, folder)).json()).toMatchObject({
    deleted: 3,
    changedFiles: 0,
    embeddingsGenerated: 0,
  });
  expect((await tenant.trpc.repos.list.query({})).items).toMatchObject([
    { headRevision: head, fileCount: 1 },
  ]);
});

test.each(['a repository', 'a plain folder'])(
  'in %s, links, binaries and ignored files stay out',
  async (kind) => {
    const tenant = await server.tenant();
    const folder = folderWith({
      'a.md': 'Höhe',
      'utf16.txt': Buffer.from('\uFEFFHöhe\r\n', 'utf16le'),
      'logo.png': Buffer.from('89504e470d0a1a0a0000000d4948445200000001', 'hex'),
      '.gitignore': '.env\n.*ignore\n',
      '.bulkheadignore': 'vendor/\n',
      '.env': 'ignored',
      'vendor/lib.md': 'ignored',
      'sub/.gitignore': '*.log\n!kept.log\n',
      'sub/a.log': 'ignored',
      'sub/kept.log': 'kept',
    });
    symlinkSync('..', join(folder, 'parent'));
    symlinkSync(join(folderWith({ 'outside.md': 'outside' }), 'outside.md'), join(folder, 'link.md'));
    const skipped = [
      'link.md was skipped: it is a symbolic link.',
      'logo.png was skipped: it is binary.',
      'parent was skipped: it is a symbolic link.',
    ];
    if (kind === 'a repository') {
      git(folder, 'init');
      git(
        folder,
        '-c',
        'protocol.file.allow=always',
        'submodule',
        'add',
        repoWith({ 'inner.md': 'inner' }),
        'submodule',
      );
      rmSync(join(folder, '.gitmodules'));
      skipped.push('submodule was skipped: it is a submodule or a repository of its own.');
    }
    const { code, json } = await push(tenant, folder);
    expect([code, json().warnings.map(({ message }) => message)]).toEqual([0, skipped]);
    expect(await contentOf(tenant)).toEqual({
      'a.md': 'Höhe',
      'utf16.txt': 'Höhe\n',
      'sub/kept.log': 'kept',
    });
    const [{ id }] = (await tenant.trpc.pushes.list.query({})).items;
    expect((await tenant.trpc.pushes.get.query({ id })).warnings.map(({ message }) => message)).toEqual(
      skipped,
    );
  },
);

test('an empty folder deletes nothing', async () => {
  const tenant = await server.tenant();
  await tenant.push({ 'a.md': 'kept' });
  expect(await push(tenant, folderWith({}))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no text file'),
  });
  expect(await contentOf(tenant)).toEqual({ 'a.md': 'kept' });
});

test('a missing token, folder or server gets one line', async () => {
  const settings = { BULKHEAD_URL: server.url, BULKHEAD_TOKEN: 'x' };
  expect(await runCli(['search', 'x'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^bulkhead: Set BULKHEAD_TOKEN.*\n$/),
  });
  expect(await runCli(['push', 'nowhere', '--repo', 'r'], settings)).toMatchObject({
    code: 1,
    stderr: 'bulkhead: nowhere is not a folder.\n',
  });
  await server.stop();
  expect(await runCli(['search', 'x'], settings)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('cannot be reached (ECONNREFUSED)'),
  });
  await server.start();
});

test('the demo makes two searchable tenants and a spoof event, and removes them in one step', async () => {
  const { tenants } = (await server.cli(server.operator, ['demo', '--json'])).json();
  const firstHits = await Promise.all(
    tenants.map(async ({ token, question }) => (await server.as(token).search(question))[0].sourcePath),
  );
  expect(firstHits).toEqual(['operations/winter.md', 'recipes/sourdough.md']);
  const spoofs = async () =>
    (await server.operator.trpc.spoofs.list.query({})).items.map(({ claimed, outcome }) => [
      claimed,
      outcome,
    ]);
  expect((await spoofs()).sort()).toEqual([
    [tenants[0].slug, 'overwritten'],
    [tenants[0].slug, 'rejected'],
  ]);
  expect((await server.cli(server.operator, ['demo', '--remove'])).stdout).toBe(
    'Removed 2 sample tenants.\n',
  );
  expect([await spoofs(), (await server.as(tenants[0].token).rest('GET', '/me')).status]).toEqual([[], 401]);
  await expect(
    server.operator.trpc.tenants.remove.mutate({ tenant: 'neo-shared', confirm: 'neo-shared' }),
  ).rejects.toThrow('throw-away');
});

// Last, because it leaves the server without its database.
test('a server that awaits a restore says so', async () => {
  await server.stop();
  await removeFromHome(server, 'db');
  await server.start();
  expect(await server.cli(server.operator, ['whoami'])).toMatchObject({
    code: 1,
    stderr: 'bulkhead: Bulkhead is waiting for an operator to restore its database.\n',
  });
});
