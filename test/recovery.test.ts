import { appendFileSync, existsSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { generateIdentity } from 'age-encryption';
import { expect, test } from 'vitest';
import { isExternal } from './support/engines';
import { folderWith } from './support/folders';
import {
  contentOf,
  ownServer,
  pathsOf,
  serverWithMockEmbedder,
  untilAllIndexed,
  untilIndexed,
} from './support/lifecycle';
import { runCli } from './support/server';
import {
  copyDatabase,
  filesHolding,
  filesUnder,
  openAlerts,
  removeFromHome,
  restoreOnHost,
} from './support/wipes';

const SHARED = { BULKHEAD_INDEX_LAYOUT: 'shared' };

test('a backup alone restores into an empty install, without embedding again', async () => {
  const { server, embedder } = await serverWithMockEmbedder(SHARED);
  const tenants = [await server.tenant(), await server.tenant()];
  for (const tenant of tenants) {
    await tenant.push({ 'a.md': `file of ${tenant.slug}` });
    await tenant.remember(`memory of ${tenant.slug}`);
  }
  await untilAllIndexed(server);
  expect((await server.operator.rest('POST', '/backups', {})).body).toMatchObject({
    tenants: 2,
    memories: 2,
    chunks: 2,
    isShort: false,
  });
  await server.stop();
  await removeFromHome(server, 'db', 'index', 'journal', 'secret');
  expect((await restoreOnHost(server)).json()).toMatchObject({
    tenants: 2,
    memories: 2,
    chunks: 2,
    journalEntries: 0,
  });
  embedder.requests.length = 0;
  await server.start();
  await Promise.all(tenants.map(untilIndexed));
  expect(embedder.inputs()).toEqual([]);
  for (const tenant of tenants) {
    expect(await tenant.recall('memory')).toEqual([`memory of ${tenant.slug}`]);
    expect(await tenant.search('file', { mode: 'vector' })).toMatchObject([
      { content: `file of ${tenant.slug}` },
    ]);
  }
  expect(await openAlerts(server)).toEqual([]);
});

test('what changed after the backup holds: deletions, edits, removals and new people', async () => {
  const server = await ownServer(SHARED);
  const agent = await server.tenant();
  const { slug: tenant } = agent;
  const leaver = await server.person({ tenant, role: 'writer' });
  await leaver.remember('handed over');
  await agent.push({ 'kept.md': 'kept', 'deleted.md': 'deleted', 'edited.md': 'old secret' });
  await agent.push({ 'a.md': 'gone' }, { repoSlug: 'dropped' });
  await server.operator.trpc.backups.create.mutate();

  await agent.push({ 'edited.md': 'new text' }, { deleted: [{ sourcePath: 'deleted.md' }] });
  await agent.trpc.repos.remove.mutate({ repo: 'dropped', confirm: 'dropped' });
  const newcomer = await server.person({ tenant, role: 'writer' });
  await server.operator.trpc.members.remove.mutate({
    tenant,
    id: leaver.id,
    privateContent: 'hand-over',
    heir: newcomer.id,
  });
  await server.stop();
  await removeFromHome(server, 'db');
  await restoreOnHost(server);
  await server.start();

  expect(await contentOf(agent)).toEqual({ 'kept.md': 'kept' });
  expect((await agent.trpc.repos.list.query({})).items).toMatchObject([
    { repoSlug: 'repo', needsResync: true },
  ]);
  expect(await (await server.nobody.signIn(newcomer.email)).remembered()).toEqual(['handed over']);
  expect((await (await server.nobody.signIn(leaver.email)).trpc.me.query()).memberships).toEqual([]);
  expect(await openAlerts(server)).toMatchObject([{ rule: 'rows-lost:kb', tenantId: tenant }]);
  await agent.push({ 'edited.md': 'new text' });
  expect(await openAlerts(server)).toEqual([]);
});

const DAMAGES = isExternal
  ? [['empty', (server) => removeFromHome(server, 'db')]]
  : [
      ['missing', (server) => removeFromHome(server, 'db')],
      ['empty', ({ home }) => truncateSync(join(home, 'db/bulkhead.db'))],
      [
        'corrupt',
        ({ home }) =>
          writeFileSync(
            join(home, 'db/bulkhead.db'),
            readFileSync(join(home, 'db/bulkhead.db')).fill(7, 9000, 90_000),
          ),
      ],
    ];

test.each(DAMAGES)(
  'with a database that is %s the server waits for a restore, which only its link can start',
  async (fault, damage) => {
    const server = await ownServer(SHARED);
    const agent = await server.tenant();
    await agent.remember('only in the journal');
    await server.stop();
    await damage(server);
    await server.start();
    expect(server.cause).toContain(`is ${fault}`);
    expect([(await agent.rest('GET', '/me')).status, (await agent.send('GET', '/readyz')).status]).toEqual([
      503, 503,
    ]);

    const ask = (code) =>
      server.nobody.send('POST', '/api/recovery', { code, action: 'restore', confirm: 'restore' });
    expect((await ask('0'.repeat(64))).status).toBe(403);
    await ask(new URL(server.recoveryUrl).hash.slice(1));
    await expect.poll(async () => (await agent.send('GET', '/readyz')).status).toBe(200);
    expect(await agent.recall('journal')).toEqual(['only in the journal']);
    expect((await ask('')).status).toBe(404);
  },
);

test('an older copy of the database catches up from the journal, so it revives no token', async () => {
  const server = await ownServer(SHARED);
  const agent = await server.tenant();
  const doomed = await server.agent(agent.slug);
  await server.stop();
  const putBack = await copyDatabase(server);
  await server.start();
  await agent.remember('later');
  await server.operator.trpc.tokens.revoke.mutate({ tenant: agent.slug, id: doomed.tokenId });
  await server.stop();
  await putBack();
  await server.start();
  expect([await agent.recall('later'), (await doomed.rest('GET', '/me')).status]).toEqual([['later'], 401]);
  expect((await server.operator.trpc.audit.verify.query({})).ok).toBe(true);
});

test('a damaged, cut-off or too-new backup, or a gap in the journal, is refused before anything changes', async () => {
  const server = await ownServer(SHARED);
  const agent = await server.tenant();
  await agent.remember('first');
  const older = await server.operator.trpc.backups.create.mutate();
  await agent.remember('second');
  const { location } = await server.operator.trpc.backups.create.mutate();
  for (const text of ['third', 'fourth']) await agent.remember(text);
  await server.stop();
  const state = async () =>
    isExternal
      ? server.sql("SELECT database_to_xml(true, false, '')::text")
      : readFileSync(join(server.home, 'db/bulkhead.db'), 'latin1');
  const database = await state();
  const [part, manifest] = [join(location, agent.slug, 'memory.jsonl.gz'), join(location, 'manifest.json')];
  const [segment] = filesUnder(join(server.home, 'journal', agent.slug));
  const replacing = (from, to) => (bytes) => String(bytes).replace(from, to);

  for (const [file, damage, cause] of [
    [part, (bytes) => Buffer.from(bytes).fill(0, 40, 44), 'does not match its checksum'],
    [part, (bytes) => bytes.subarray(0, -9), 'is cut off'],
    [manifest, (bytes) => bytes.subarray(0, 200), 'manifest is cut off'],
    [manifest, replacing('"records": 2', '"records": 1'), 'manifest does not match'],
    [manifest, replacing('"version": 1', '"version": 2'), 'a newer Bulkhead wrote it'],
    [segment, replacing('third', 'thirD'), 'lacks entries'],
  ]) {
    const intact = readFileSync(file);
    writeFileSync(file, damage(intact));
    expect(await restoreOnHost(server)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
    expect(isDeepStrictEqual(await state(), database)).toBe(true);
    writeFileSync(file, intact);
  }

  // An older backup and the journal give the same state, and a torn last line is no damage.
  truncateSync(part, 10);
  appendFileSync(segment, '0123456789abcdef {"version":1,"se');
  expect((await restoreOnHost(server, '--backup', older.id)).json()).toMatchObject({ memories: 4, gaps: [] });
  await server.start();
  await agent.remember('fifth');
  expect(await agent.remembered()).toEqual(['fifth', 'first', 'fourth', 'second', 'third']);
});

test('with an age key the target holds no readable text, and restores only with that key', async () => {
  const target = folderWith({});
  const server = await ownServer({
    ...SHARED,
    BULKHEAD_BACKUP_URL: target,
    BULKHEAD_BACKUP_AGE_KEY: `# made by age-keygen\r\n${await generateIdentity()}\r\n`,
  });
  const agent = await server.tenant();
  await agent.push({ 'a.md': 'heron71' });
  await server.operator.trpc.backups.create.mutate();
  await agent.remember('heron71 after the backup');
  await server.stop();
  expect(
    filesUnder(target)
      .filter((file) => !file.endsWith('.age'))
      .sort(),
  ).toEqual([expect.stringMatching(/manifest\.json$/), expect.stringMatching(/owner\/database_\w+$/)]);
  expect(filesHolding(target, 'heron71')).toEqual([]);

  await removeFromHome(server, 'db', 'index', 'journal');
  for (const [key, cause] of [
    ['', 'BULKHEAD_BACKUP_AGE_KEY is not set'],
    [await generateIdentity(), 'no identity matched'],
  ]) {
    expect(
      (await restoreOnHost({ settings: { ...server.settings, BULKHEAD_BACKUP_AGE_KEY: key } })).stderr,
    ).toContain(cause);
  }
  expect(existsSync(join(server.home, 'db/bulkhead.db'))).toBe(false);
  await restoreOnHost(server);
  await server.start();
  expect([await agent.remembered(), pathsOf(await agent.search('heron71'))]).toEqual([
    ['heron71 after the backup'],
    ['a.md'],
  ]);
});

test('a backup target serves one database: another is refused, and a restored one takes it over', async () => {
  const target = folderWith({});
  const { server: first, embedder } = await serverWithMockEmbedder({
    ...SHARED,
    BULKHEAD_BACKUP_URL: target,
  });
  const agent = await first.tenant();
  await agent.remember('heron71');
  await expect.poll(() => filesHolding(target, 'heron71')).toHaveLength(1);
  const second = await ownServer({ ...SHARED, ...embedder.settings });
  await second.tenant({ slug: 'stranger' });
  await second.stop();

  const refusal = { code: 1, stderr: expect.stringMatching(/^.*belongs to another database.*\n$/) };
  second.settings.BULKHEAD_BACKUP_URL = target;
  expect(await runCli(['serve'], second.settings)).toMatchObject(refusal);
  expect((await runCli(['doctor'], second.settings)).stdout).toContain('belongs to another database');
  expect([filesHolding(target, 'stranger'), await second.sql('SELECT id FROM Chunk')]).toEqual([[], []]);

  const restoreOver = ({ settings }) => runCli(['restore', '--latest', '--yes'], settings);
  const unmixed = { code: 1, stderr: expect.stringContaining('holds another history') };
  if (!isExternal) expect(await restoreOver(second)).toMatchObject(unmixed);

  // The first one still runs, as it may when it is only thought to be lost.
  await removeFromHome(second, 'db', 'journal');
  await restoreOnHost(second);
  await second.start();
  await second.as(agent.token).remember('egret72');
  await expect.poll(() => filesHolding(target, 'egret72')).toHaveLength(1);
  await expect
    .poll(() => first.operator.trpc.backups.create.mutate().catch(String))
    .toContain('belongs to another database');
  await agent.remember('stork73');
  await first.stop();
  expect([filesHolding(target, 'stork73'), filesHolding(target, 'egret72').length]).toEqual([[], 1]);
  expect(await runCli(['serve'], first.settings)).toMatchObject(refusal);
  if (!isExternal) expect(await restoreOver(first)).toMatchObject(unmixed);
});
