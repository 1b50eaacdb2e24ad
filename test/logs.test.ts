import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { describeError } from '@/server/core/describe-error';
import { openEngine } from '@/server/store/database';
import { startChroma } from './support/chroma';
import { folderWith } from './support/folders';
import { serve } from './support/http';
import { ownServer, serverWithMockEmbedder, untilIndexed } from './support/lifecycle';

/** Every line but the one that `serve --json` prints when it is ready. */
const linesOf = (server) =>
  server.output
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ level }) => level);

async function lineFor(server, { headers }, msg = 'Request') {
  const find = () =>
    linesOf(server).find((line) => line.requestId === headers.get('x-request-id') && line.msg === msg);
  await expect.poll(find).toBeDefined();
  return find();
}

const canary = (name) => `canary-${name}-${'x'.repeat(32)}`;

/** Makes the database refuse each new chunk in words that quote it, as a constraint's error can. */
async function quoteChunksInErrors(server) {
  if (!server.settings.DATABASE_URL)
    return server.sql(
      `CREATE TRIGGER quoting BEFORE INSERT ON "Chunk" BEGIN SELECT json_extract('{}', NEW."content"); END`,
    );
  return server.sql(`ALTER TABLE "Chunk" ADD CONSTRAINT quoting CHECK ("content"::int > 0) NOT VALID`);
}

test('at the most talkative level, through all kinds of failure, no secret, content or query is logged', async () => {
  const chroma = await startChroma();
  onTestFinished(chroma.close);
  let broken;
  // Services quote the key and the input that they refuse.
  const service = await serve(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    response.setHeader('content-type', 'application/json');
    if (broken?.test(request.url))
      return response
        .writeHead(request.url === '/embeddings' ? 403 : 400)
        .end(JSON.stringify({ message: JSON.stringify(request.headers) + body }));
    if (request.url === '/embeddings')
      return response.end(
        JSON.stringify({ data: JSON.parse(body).input.map((_, index) => ({ index, embedding: [1, 2, 3] })) }),
      );
    const onward = await fetch(chroma.url + request.url, {
      method: request.method,
      headers: { 'content-type': 'application/json' },
      body: body || undefined,
    });
    response.writeHead(onward.status).end(await onward.text());
  });
  onTestFinished(service.close);
  const server = await ownServer({
    BULKHEAD_LOG_LEVEL: 'debug',
    BULKHEAD_SECRET: canary('secret'),
    BULKHEAD_METRICS_TOKEN: canary('metrics'),
    BULKHEAD_EMBED_PROVIDER: 'openai',
    BULKHEAD_EMBED_MODEL: 'mock',
    BULKHEAD_EMBED_URL: service.url,
    BULKHEAD_EMBED_KEY: canary('embedder'),
    BULKHEAD_CHAT_MODEL: 'mock',
    BULKHEAD_CHAT_URL: service.url,
    BULKHEAD_CHAT_KEY: canary('chat'),
    CHROMA_URL: service.url,
    CHROMA_TOKEN: canary('chroma'),
  });
  const tenant = await server.tenant();
  const query = canary('query');
  const memory = {
    prompt: canary('prompt'),
    thought: canary('thought'),
    response: canary('response'),
    sessionId: canary('session'),
  };
  let pushes = 0;
  const push = () =>
    tenant.rest('POST', '/ingest', {
      repoSlug: 'repo',
      waitMs: 1000,
      files: [{ sourcePath: `${canary('path')}${pushes++}.md`, content: `${canary('content')} ${pushes}` }],
    });
  async function useEverything() {
    await push();
    await tenant.tool('add_memory', memory);
    await tenant.rest('POST', '/search', { query });
    await tenant.tool('ask_knowledge_base', { query });
    await tenant.send('GET', `/api/trpc/search?input=${encodeURIComponent(JSON.stringify({ query }))}`);
  }

  await useEverything();
  await tenant.rest('POST', '/search', `{"query": ${query}`);
  await tenant.rest('POST', '/search', { query, mode: query, [query]: 1 });
  await tenant.rest('GET', `/tenants/${query}/tokens`);
  await tenant.rest('GET', `/${query}`);
  await tenant.send('POST', `/api/trpc/${query}`, {});
  await tenant.tool(query);
  await server.as(canary('token')).rest('GET', '/me');
  await server.nobody.signIn(`${canary('address')}@example.test`, canary('password')).catch(() => {});
  await fetch(`${server.url}/${query}?q=${query}`, {
    headers: { cookie: `bulkhead.session=${canary('cookie')}` },
  });
  await fetch(`${server.url}/api/auth/session`, {
    headers: { cookie: `bulkhead.session=${canary('cookie')}` },
  });
  for (const [paths, words] of [
    [/embeddings|chat/, 'embedder answered 403'],
    [/upsert|query/, 'ChromaClientError'],
  ]) {
    broken = paths;
    await useEverything();
    await expect.poll(() => server.output).toContain(words);
    broken = undefined;
    await untilIndexed(tenant);
  }
  await quoteChunksInErrors(server);
  await useEverything();
  const failed = await tenant.rest('POST', '/memories', memory);
  expect(failed.status).toBe(500);
  expect((await lineFor(server, failed, 'A request failed')).err).toMatchObject({
    type: expect.stringMatching(/Prisma|Driver/),
    stack: expect.arrayContaining([expect.stringContaining('server.js')]),
  });

  await server.stop();
  const leaks = [/canary/i, tenant.token, server.bootstrapToken].flatMap((secret) =>
    server.output.split('\n').filter((line) => line.match(secret)),
  );
  expect([leaks, linesOf(server).length > 25]).toEqual([[], true]);

  // So the canaries were in those errors.
  await server.start({ BULKHEAD_LOG_ERROR_TEXT: 'on' });
  const told = await lineFor(server, await tenant.rest('POST', '/memories', memory), 'A request failed');
  expect(JSON.stringify(told)).toContain('canary');
});

test('by default a failed request is one line, under the id that its caller got, and a flood is counted', async () => {
  const { server } = await serverWithMockEmbedder();
  const tenant = await server.tenant();
  const served = await tenant.rest('POST', '/search', { query: 'anchor' });
  expect(await lineFor(server, await tenant.rest('POST', '/search', { query: 1 }))).toMatchObject({
    level: 'info',
    door: 'rest',
    operation: 'search',
    status: 400,
    code: 'BAD_REQUEST',
    tenantId: tenant.slug,
    tokenId: tenant.tokenId,
  });
  expect(await lineFor(server, await tenant.tool('add_memory', {}))).toMatchObject({
    door: 'mcp',
    status: 200,
    code: 'BAD_REQUEST',
  });
  expect(server.output).not.toContain(served.headers.get('x-request-id'));

  const sent = 600;
  await Promise.all(
    Array.from({ length: sent / 20 }, async () => {
      for (let count = 0; count < 20; count++) await server.nobody.rest('GET', '/me');
    }),
  );
  const accountedFor = () =>
    linesOf(server).reduce((sum, { status, count = 0 }) => sum + (status === 401 ? 1 : count), 0);
  await expect.poll(accountedFor).toBe(sent);
});

describe('what the log says of an error', () => {
  const said = (error) => JSON.stringify(describeError(error, false));

  test("leaves out the arguments that Prisma's validation quotes", async () => {
    const { read, close } = await openEngine({ databaseFile: join(folderWith({}), 'test.db') });
    const error = await read.chunk
      .findMany({ where: { content: 'canary', seq: 'no number' } })
      .catch((error) => error);
    await close();
    expect([error.message, said(error)]).toEqual([
      expect.stringContaining('canary'),
      expect.not.stringContaining('canary'),
    ]);
    expect(said(error)).toContain('PrismaClientValidationError');
  });

  test('leaves out a message that looks like a stack, and what is thrown in place of an error', () => {
    const mimic = new Error('\n    at canary (file:///canary.js:1:1)');
    for (const error of [mimic, new Error('', { cause: mimic }), 'canary', { canary: 'canary' }])
      expect(said(error)).not.toContain('canary');
    expect(said(mimic)).toContain('logs.test.ts');
  });
});
