import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { outageOf } from '@/server/outages/outage-of';
import { startChroma } from './support/chroma';
import { isExternal } from './support/engines';
import { folderWith } from './support/folders';
import { serve } from './support/http';
import { contentOf, serverWithMockEmbedder, untilIndexed } from './support/lifecycle';
import { expectRetryable } from './support/retryable';
import { runCli } from './support/server';
import { valveTo } from './support/valve';

async function behindValves() {
  const chroma = await startChroma();
  onTestFinished(chroma.close);
  const valve = await valveTo(chroma.url);
  const { server, embedder } = await serverWithMockEmbedder({ CHROMA_URL: valve.url });
  const tenant = await server.tenant();
  await tenant.push({ 'a.md': 'anchor chain' });
  await untilIndexed(tenant);
  const search = () => tenant.trpc.search.query({ query: 'anchor' });
  return { server, embedder, valve, tenant, search };
}

const byKeyword = (cause) => ({
  degraded: true,
  degradedReason: expect.stringMatching(cause),
  results: [{ sourcePath: 'a.md' }],
});

test('with Chroma stalled or gone, search answers by keyword, and what needs Chroma says to retry', async () => {
  const { server, valve, tenant, search } = await behindValves();
  valve.stall();
  expect(await search()).toMatchObject(byKeyword(/vector index.*keyword/));
  for (let count = 0; count < 5; count++) expect(await search()).toMatchObject(byKeyword(/vector index/));
  valve.open();
  await expect.poll(search).toMatchObject({ degraded: false });

  valve.cut();
  expect(await search()).toMatchObject(byKeyword(/vector index/));
  expectRetryable(await server.operator.rest('GET', `/tenants/${tenant.slug}/index`), /vector index/);
  await tenant.push({ 'b.md': 'bilge pump' });
  valve.open();
  await untilIndexed(tenant);
  expect(await search()).toMatchObject({ degraded: false });
});

test('with the embedder stalled, one search waits for it and the next ones do not ask', async () => {
  const { embedder, search } = await behindValves();
  let asked = 0;
  embedder.fault = () => new Promise(() => asked++);
  expect(await search()).toMatchObject(byKeyword(/embedder did not answer in time/));
  const answers = await Promise.all(Array.from({ length: 40 }, search));
  expect(answers).toMatchObject(new Array(40).fill(byKeyword(/embedder did not answer in time/)));
  expect(asked).toBeLessThan(10);
  embedder.fault = () => undefined;
  await expect.poll(search).toMatchObject({ degraded: false });
});

test('a backup target that is away is a retryable failure', async () => {
  const s3 = await serve((_, response) => response.writeHead(200).end('<ListBucketResult/>'));
  const { server } = await serverWithMockEmbedder({
    BULKHEAD_BACKUP_URL: 's3://backups/bulkhead',
    BULKHEAD_BACKUP_HOURS: '0',
    AWS_ENDPOINT_URL: s3.url,
    AWS_ACCESS_KEY_ID: 'key',
    AWS_SECRET_ACCESS_KEY: 'secret',
    AWS_EC2_METADATA_DISABLED: 'true',
  });
  const { slug } = await server.tenant();
  s3.close();
  expectRetryable(await server.operator.rest('POST', '/backups', {}), /backup/);
  expectRetryable(await server.operator.rest('GET', '/backups'), /s3:\/\/backups/);
  expectRetryable(
    await server.operator.rest('POST', '/restores/preview', { tenant: slug }),
    /backup target|s3:/,
  );
});

test('a full disk is told apart from a fault of ours', () => {
  const thrownBy = (work) => {
    try {
      work();
    } catch (error) {
      return error;
    }
  };
  const database = new Sqlite(join(folderWith({}), 'small.db'));
  onTestFinished(() => void database.close());
  database.exec('CREATE TABLE t (b); PRAGMA max_page_count = 3');
  const full = thrownBy(() => database.exec('INSERT INTO t VALUES (zeroblob(100000))'));
  const noSpace = Object.assign(new Error('write'), { code: 'ENOSPC' });
  for (const error of [full, noSpace]) expect(outageOf(error)?.message).toMatch(/disk is full/);
  expect(outageOf(thrownBy(() => database.exec('SELECT * FROM missing')))).toBeUndefined();
});

test('the CLI sends a push again through an outage, but not a change that may have taken effect', async () => {
  const { server } = await serverWithMockEmbedder();
  const tenant = await server.tenant();
  const faults = {
    ingest: [
      (response) =>
        response
          .writeHead(503, { 'retry-after': '1', 'content-type': 'application/json' })
          .end('{"error":{"message":"The database is unavailable."}}'),
      (response) => response.writeHead(502).end('Bad Gateway'),
      (response) => response.destroy(),
    ],
    'tenants.create': [(response) => response.writeHead(503, { 'retry-after': '1' }).end()],
  };
  // Each fault comes after the server has done the work, which is the harder case.
  const proxy = await serve(async (request, response) => {
    const headers = { authorization: request.headers.authorization, 'content-type': 'application/json' };
    const answer = await fetch(server.url + request.url, {
      method: 'POST',
      headers,
      body: await buffer(request),
    });
    const fault = faults[request.url.split('/').at(-1)]?.shift();
    if (fault) return fault(response);
    response.writeHead(answer.status, { 'content-type': 'application/json' }).end(await answer.text());
  });
  onTestFinished(proxy.close);
  const cli = ({ token }, ...args) => runCli(args, { BULKHEAD_URL: proxy.url, BULKHEAD_TOKEN: token });

  const pushed = await cli(tenant, 'push', folderWith({ 'a.md': 'anchor chain' }), '--repo', 'repo');
  expect([pushed.code, faults.ingest]).toEqual([0, []]);
  expect(pushed.stderr).toContain('The database is unavailable. Waiting 1 s.');
  expect(await contentOf(tenant)).toEqual({ 'a.md': 'anchor chain' });

  const created = await cli(server.operator, 'tenant', 'create', 'acme');
  expect([created.code, created.stderr]).toEqual([
    1,
    expect.stringMatching(/^bulkhead: .* answered 503\.\n$/),
  ]);
});

test.skipIf(isExternal)('a journal that cannot be written is a 503 at every door', async () => {
  const { server } = await serverWithMockEmbedder();
  const tenant = await server.tenant();
  const stream = join(server.home, 'journal', tenant.slug);
  rmSync(stream, { recursive: true });
  writeFileSync(stream, '');
  const memory = { prompt: 'p', thought: 't', response: 'r', sessionId: 's' };
  expectRetryable(await tenant.rest('POST', '/memories', memory), /journal/);
  expectRetryable(await tenant.send('POST', '/api/trpc/memories.add', memory), /journal/);
  const overMcp = await tenant.tool('add_memory', memory);
  expectRetryable(overMcp, /journal/);
  expect(overMcp.body.id).toBe(1);
  rmSync(stream);
  expect((await tenant.tool('add_memory', memory)).body.result.isError).toBeUndefined();
});

test('a disk that fails in mid-push is a 503, so that the push is sent again', async () => {
  // While the file `fault` holds an error's code, no keyword file can be made.
  const folder = folderWith({
    fault: '',
    'disk.cjs': `const fs = require('node:fs');
      const { mkdirSync } = fs;
      fs.mkdirSync = (path, options) => {
        const code = String(path).endsWith('keyword') && fs.readFileSync(__dirname + '/fault', 'utf8');
        if (code) throw Object.assign(new Error(code), { code });
        return mkdirSync(path, options);
      };`,
  });
  const { server } = await serverWithMockEmbedder({ NODE_OPTIONS: `--require ${join(folder, 'disk.cjs')}` });
  const tenant = await server.tenant();
  const envelope = { repoSlug: 'repo', files: [{ sourcePath: 'a.md', content: 'anchor' }] };
  const pushWith = (code) => {
    writeFileSync(join(folder, 'fault'), code);
    return tenant.send('POST', '/api/trpc/ingest', envelope);
  };
  for (const code of ['EDQUOT', 'EIO']) expectRetryable(await pushWith(code), /disk is full/);
  expect((await pushWith('')).body.result.data).toMatchObject({ errors: [] });
  expect(await tenant.search('anchor', { mode: 'keyword' })).toHaveLength(1);
});
