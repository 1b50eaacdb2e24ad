import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startChroma } from './support/chroma';
import { folderWith } from './support/folders';
import { serverWithMockEmbedder } from './support/lifecycle';
import { askPostgres, hasPostgres, newDatabase, startPostgres } from './support/postgres';
import { expectRetryable } from './support/retryable';
import { runCli } from './support/server';
import { valveTo } from './support/valve';

const METRICS_TOKEN = 'metrics-token-'.repeat(3);

async function readiness(server) {
  const { status, body } = await server.nobody.send('GET', '/readyz');
  return [status, body];
}

test('without Chroma or the embedder, a server stays in service and says only that it is degraded', async () => {
  const chroma = await startChroma();
  onTestFinished(chroma.close);
  const valve = await valveTo(chroma.url);
  const { server, embedder } = await serverWithMockEmbedder({ CHROMA_URL: valve.url });
  const tenant = await server.tenant();
  const until = (status) => expect.poll(() => readiness(server)).toEqual([200, { status }]);
  await until('ready');
  valve.stall();
  await until('degraded');
  valve.open();
  await until('ready');
  embedder.fault = () => 503;
  await tenant.search('anchor');
  await until('degraded');
});

describe.skipIf(!hasPostgres)('on PostgreSQL', () => {
  test('while it is away every door says to retry, readiness fails, and all returns by itself', async () => {
    const postgres = await startPostgres();
    onTestFinished(postgres.close);
    const { url } = await newDatabase(postgres.url);
    const { server } = await serverWithMockEmbedder({
      DATABASE_URL: url,
      BULKHEAD_METRICS_TOKEN: METRICS_TOKEN,
    });
    const tenant = await server.tenant();
    await tenant.push({ 'a.md': 'anchor chain' });

    await postgres.stop();
    const query = { query: 'anchor' };
    expectRetryable(await tenant.rest('POST', '/search', query), /database/);
    expectRetryable(await tenant.send('POST', '/api/trpc/search', query), /database/);
    expectRetryable(await tenant.tool('query_documents', query), /database/);
    expectRetryable(await server.operator.send('GET', '/metrics'), /database/);
    await expect.poll(() => readiness(server)).toEqual([503, { status: 'not ready' }]);
    expect((await server.nobody.send('GET', '/healthz')).status).toBe(200);
    const scraped = await (
      await fetch(`${server.url}/metrics`, { headers: server.as(METRICS_TOKEN).headers })
    ).text();
    expect(scraped).toContain('bulkhead_dependency_up{dependency="database"} 0');
    expect(scraped).toMatch(/^bulkhead_ready 0$/m);
    expect(scraped).not.toMatch(/^bulkhead_backlog_chunks /m);
    expect((await runCli(['doctor'], server.settings)).stdout).toMatch(/FAULT +database/);

    const refusals = () => server.output.split('"door":"trpc"').length;
    const before = refusals();
    const pushing = server.cli(tenant, ['push', folderWith({ 'b.md': 'bilge pump' }), '--repo', 'other']);
    await expect.poll(refusals).toBeGreaterThan(before);
    await postgres.start();
    expect(await pushing).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('database is unavailable'),
    });
    await expect.poll(() => readiness(server)).toEqual([200, { status: 'ready' }]);

    // As after a failover to a standby: credentials are read, and the operation itself fails.
    const name = new URL(url).pathname.slice(1);
    await askPostgres(postgres.url, `ALTER DATABASE ${name} SET default_transaction_read_only = on`);
    await askPostgres(
      postgres.url,
      'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1',
      [name],
    );
    await expect.poll(async () => (await tenant.rest('GET', '/me')).status).toBe(200);
    const memory = { prompt: 'p', thought: 't', response: 'r', sessionId: 's' };
    expectRetryable(await tenant.tool('add_memory', memory), /database/);
    expectRetryable(
      await tenant.rest('POST', '/ingest', {
        repoSlug: 'repo',
        files: [{ sourcePath: 'c.md', content: 'c' }],
      }),
      /database/,
    );
    expect(server.output).not.toContain('"status":500');
  });
});

describe('on SIGTERM', () => {
  /** A search whose body has not been sent yet. */
  async function begunSearch(server, { headers }, agent = undefined) {
    const sent = request(`${server.url}/api/v1/search`, {
      method: 'POST',
      agent,
      headers: { ...headers, 'content-type': 'application/json', expect: '100-continue' },
    });
    const answered = once(sent, 'response').then(
      async ([response]) => ({
        status: response.statusCode,
        connection: response.headers.connection,
        ...JSON.parse(await text(response)),
      }),
      (error) => error,
    );
    await once(sent, 'continue');
    return { answered, finish: () => sent.end('{"query": "anchor"}') && answered };
  }

  test('readiness fails first, requests finish, and each connection is told to close', async () => {
    const { server } = await serverWithMockEmbedder({
      BULKHEAD_DRAIN_DELAY_SECONDS: '5',
      BULKHEAD_DRAIN_SECONDS: '60',
    });
    const tenant = await server.tenant();
    await tenant.push({ 'a.md': 'anchor chain' });
    const agent = new Agent({ keepAlive: true });
    const served = { status: 200, results: [{ sourcePath: 'a.md' }] };
    const early = await begunSearch(server, tenant, agent);
    expect(await (await begunSearch(server, tenant, agent)).finish()).toMatchObject({
      ...served,
      connection: 'keep-alive',
    });

    const stopped = server.stop();
    await expect.poll(() => readiness(server)).toEqual([503, { status: 'not ready' }]);
    expect(await (await begunSearch(server, tenant, agent)).finish()).toMatchObject({
      ...served,
      connection: 'close',
    });
    await expect.poll(() => readiness(server).catch(({ cause }) => cause.code)).toBe('ECONNREFUSED');
    expect(await early.finish()).toMatchObject({ ...served, degraded: false, connection: 'close' });
    await stopped;
    expect([server.process.exitCode, server.output.includes('cut off')]).toEqual([0, false]);
  });

  test('neither a request that never ends nor a stalled embedder keeps the process', async () => {
    const { server, embedder } = await serverWithMockEmbedder({ BULKHEAD_DRAIN_SECONDS: '1' });
    const tenant = await server.tenant();
    const asked = new Promise((resolve) => {
      embedder.fault = () => new Promise(() => resolve());
    });
    await tenant.push({ 'a.md': 'anchor chain' }, { waitMs: 0 });
    await asked;
    const { answered } = await begunSearch(server, tenant);
    await server.stop();
    expect([(await answered).code, server.output]).toEqual([
      'ECONNRESET',
      expect.stringContaining('cut off'),
    ]);
    expect(server.process.exitCode).toBe(0);

    embedder.fault = () => undefined;
    await server.start();
    await expect.poll(() => tenant.trpc.search.query({ query: 'anchor' })).toMatchObject({ degraded: false });
  });
});
