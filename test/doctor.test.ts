import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { expect, onTestFinished, test } from 'vitest';
import { sha256 } from '@/server/core/ids';
import { startChroma } from './support/chroma';
import { startGateway } from './support/chroma-gateway';
import { startMockEmbedder } from './support/embedder';
import { folderWith, writeFiles } from './support/folders';
import { serve } from './support/http';
import { ownServer } from './support/lifecycle';
import { hasSeaweed, startS3 } from './support/s3';
import { runCli } from './support/server';
import { filesUnder, removeFromHome } from './support/wipes';

const freePort = () => getPort({ host: '127.0.0.1' });

async function examine(settings) {
  const own = { BULKHEAD_HOME: folderWith({}), PORT: String(await freePort()), BULKHEAD_LOW_DISK_MB: '1' };
  const { code, stdout, stderr, json } = await runCli(['doctor', '--json'], { ...own, ...settings });
  const { ok, findings } = json();
  expect(code).toBe(ok ? 0 : 1);
  expect(findings.filter(({ status, advice }) => status !== 'ok' && !advice)).toEqual([]);
  const all = (wanted) =>
    Object.fromEntries(
      findings
        .filter(({ status }) => status === wanted)
        .map(({ check, detail, advice }) => [check, `${detail} ${advice ?? ''}`]),
    );
  return { ok, printed: stdout + stderr, well: all('ok'), warnings: all('warning'), faults: all('fault') };
}

const saying = (pattern) => expect.stringMatching(pattern);

test('a healthy server passes, running or stopped, and nothing of it changes', async () => {
  const target = folderWith({});
  const server = await ownServer({
    DATABASE_URL: '',
    BULKHEAD_BACKUP_URL: target,
    BULKHEAD_BACKUP_HOURS: '0',
  });
  await (await server.tenant()).remember('The buoys are in the east depot.');
  await server.operator.trpc.backups.create.mutate();
  expect(await examine(server.settings)).toMatchObject({
    ok: true,
    well: {
      server: saying(/ready/),
      database: saying(/SQLite.*up to date/),
      chroma: saying(/answers/),
      model: saying(/384 dimensions/),
      backups: saying(/1 backup/),
    },
  });

  await server.stop();
  writeFiles(server.home, { 'scratch/restore/part': 'in use' });
  // SQLite's own side files come and go with any reader.
  const digests = () =>
    [server.home, target]
      .flatMap(filesUnder)
      .filter((file) => !/-(shm|wal)$/.test(file))
      .map((file) => [file, sha256(readFileSync(file))]);
  const before = digests();
  const { code, stdout } = await runCli(['doctor'], { ...server.settings, BULKHEAD_LOW_DISK_MB: '1' });
  expect([
    code,
    stdout
      .trimEnd()
      .split('\n')
      .filter((line) => !line.startsWith('ok ')),
  ]).toEqual([0, []]);
  expect(digests()).toEqual(before);

  writeFileSync(
    join(server.home, 'db/bulkhead.db'),
    'not a database, though long enough to look like one'.repeat(100),
  );
  expect((await examine(server.settings)).faults).toEqual({ database: saying(/corrupt.*bulkhead restore/) });
  removeFromHome(server, 'db');
  expect((await examine(server.settings)).faults).toEqual({ database: saying(/missing.*bulkhead restore/) });
});

test('before the first start it warns, and neither makes nor fetches anything', async () => {
  const folder = folderWith({});
  const { ok, warnings } = await examine({
    BULKHEAD_HOME: join(folder, 'home'),
    BULKHEAD_CACHE: join(folder, 'cache'),
    BULKHEAD_SPOOF_MOD: 'reject',
  });
  expect([ok, readdirSync(folder)]).toEqual([true, []]);
  expect(warnings).toMatchObject({
    settings: saying(/BULKHEAD_SPOOF_MOD is not/),
    database: saying(/first start/),
    model: saying(/fetches/),
    backups: saying(/own disk/),
  });
});

test('each fault is named, with what to do and without a secret', async () => {
  expect((await examine({ BULKHEAD_SECRET: 'short' })).faults).toEqual({
    settings: saying(/BULKHEAD_SECRET.*32/),
  });

  const embedder = Object.assign(await startMockEmbedder(), { fault: () => 401 });
  const stranger = await serve((_, response) => response.end('Hello'));
  for (const { close } of [embedder, stranger]) onTestFinished(close);
  const { faults, printed } = await examine({
    ...embedder.settings,
    BULKHEAD_EMBED_KEY: 'canary',
    PORT: new URL(stranger.url).port,
    BULKHEAD_LOW_DISK_MB: '1000000000',
    DATABASE_URL: `postgresql://user:canary@127.0.0.1:${await freePort()}/bulkhead`,
    CHROMA_URL: `http://127.0.0.1:${await freePort()}`,
    CHROMA_TOKEN: 'canary',
    BULKHEAD_BACKUP_URL: join(folderWith({ file: '' }), 'file/backups'),
  });
  expect(faults).toEqual({
    server: saying(/Another program.*PORT/),
    disk: saying(/MiB are free.*Free some/),
    database: saying(/DATABASE_URL/),
    chroma: saying(/ECONNREFUSED.*CHROMA_URL/),
    model: saying(/answered 401.*BULKHEAD_EMBED_KEY/),
    backups: saying(/not a folder.*BULKHEAD_BACKUP_URL/),
  });
  expect(printed).not.toContain('canary');
  expect((await examine({ BULKHEAD_EMBED_MODEL: folderWith({}) })).faults).toEqual({
    model: saying(/is not a folder with/),
  });
});

test("a remote Chroma's certificate, token and database are told apart", async () => {
  const [chroma, embedder] = [await startChroma(), await startMockEmbedder()];
  for (const { close } of [chroma, embedder]) onTestFinished(close);
  const { settings } = await startGateway(chroma.url, 'token');
  const withChanges = (changes) => examine({ ...embedder.settings, ...settings, ...changes });
  expect((await withChanges({})).well.chroma).toMatch(/answers/);
  expect((await withChanges({ NODE_EXTRA_CA_CERTS: '' })).faults).toEqual({
    chroma: saying(/NODE_EXTRA_CA_CERTS/),
  });
  expect((await withChanges({ CHROMA_TOKEN: 'another' })).faults).toEqual({
    chroma: saying(/refuses.*CHROMA_TOKEN/),
  });
  expect((await withChanges({ CHROMA_DATABASE: 'another' })).warnings.chroma).toMatch(
    /lacks the database another/,
  );
});

test.skipIf(!hasSeaweed && !process.env.REQUIRE_SEAWEEDFS)(
  'S3 is tried with a write that leaves nothing behind',
  async () => {
    const s3 = await startS3();
    const settings = { ...s3.settings, AWS_ENDPOINT_URL: s3.url };
    const before = await s3.keys();
    expect((await examine(settings)).well.backups).toMatch(/can be written/);
    expect(await s3.keys()).toEqual(before);
    expect((await examine({ ...settings, AWS_SECRET_ACCESS_KEY: 'wrong' })).faults).toEqual({
      backups: saying(/signature.*AWS_/i),
    });
  },
);
