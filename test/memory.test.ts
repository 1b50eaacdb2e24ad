import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { serve } from './support/http';
import { contentOf, ownServer, untilAllIndexed, untilIndexed } from './support/lifecycle';
import { TestServer } from './support/server';

let server;
beforeAll(async () => {
  server = await TestServer.start({ BULKHEAD_INDEX_LAYOUT: 'shared' });
});
afterAll(() => server.dispose());

test("the memory tools give the contract's results", async () => {
  const agent = await server.tenant();
  const call = async (name, input) => (await agent.tool(name, input, '/mc/mcp')).body.result;
  const result = async (name, input) => (await call(name, input)).structuredContent;
  const turn = {
    prompt: 'When is the first ferry?',
    thought: 'The timetable\n\nsays so.',
    response: 'At 9.',
    toolsUsed: ['search'],
  };

  const saved = await result('add_memory', turn);
  const { id, sessionId, timestamp } = saved;
  expect(saved).toMatchObject({
    sessionId: expect.stringMatching(/^\d{4}-\d\d-\d\d-/),
    message: expect.any(String),
    mailbox: null,
    visibility: 'private',
  });
  await result('add_memory', { ...turn, prompt: 'Who stores the buoys?', response: 'The east depot.' });
  expect(await call('add_memory', { ...turn, thought: ' ' })).toMatchObject({
    isError: true,
    content: [{ text: 'thought: must not be blank' }],
  });

  const memory = { id, sessionId, timestamp, ...turn, type: 'agent-interaction' };
  expect(await result('get_session_memories', { sessionId, limit: 1 })).toMatchObject({
    sessionId,
    count: 1,
    total: 2,
    memories: [memory],
    _channelSeparation: expect.any(String),
  });
  await untilAllIndexed(server);
  const { results } = await result('query_raw_memories', {
    query: 'earliest boat departure',
    nResults: 1,
    minTrustTier: 'any',
  });
  expect(results).toMatchObject([{ ...memory, relevanceScore: 1 / (1 + results[0].distance) }]);

  const summary = {
    sessionId,
    title: 'Ferries',
    summary: 'Looked up sailings.',
    category: 'analysis',
    quality: 80,
    technologies: ['markdown'],
  };
  await result('save_session_summary', { ...summary, title: 'Draft' });
  await result('save_session_summary', summary);
  const stored = { ...summary, id: `summary_${sessionId}`, memoryCount: 2, impact: 0 };
  expect(await result('get_all_summaries', { agentIdentity: `@${agent.identity.name}` })).toMatchObject({
    count: 1,
    total: 1,
    summaries: [stored],
  });
  await untilAllIndexed(server);
  expect(await result('query_summaries', { query: 'boats' })).toMatchObject({ count: 1, results: [stored] });
  expect(await result('query_summaries', { query: 'boats', category: 'bugfix' })).toMatchObject({ count: 0 });

  expect(await agent.search('ferry')).toEqual([]);
  expect(await result('purge_session', { sessionId })).toMatchObject({
    success: true,
    deletedMemories: 2,
    deletedSummaries: 1,
  });
  expect(await agent.recall('ferry')).toEqual([]);
  expect(await call('search', { query: 'ferry' })).toMatchObject({ isError: true });
});

test("clearing one agent's session takes exactly its own memories, also after a restart", async () => {
  const first = await server.tenant();
  const agents = [first, await server.agent(first.slug), await server.tenant()];
  for (const [at, agent] of agents.entries()) {
    for (const visibility of ['private', 'private', 'team'])
      await agent.remember(`heron of ${at}`, { visibility });
  }
  expect(await first.recall('heron', { memorySharing: 'private' })).toEqual(['heron of 0', 'heron of 0']);
  expect(await first.remembered()).toEqual(['heron of 0', 'heron of 0', 'heron of 0', 'heron of 1']);
  expect(await first.trpc.memories.purgeSession.mutate({ sessionId: 'session' })).toMatchObject({
    deletedMemories: 3,
  });
  await server.restart();
  const expected = [['heron of 1'], new Array(3).fill('heron of 1'), new Array(3).fill('heron of 2')];
  expect(await Promise.all(agents.map((agent) => agent.remembered()))).toEqual(expected);
  expect(await Promise.all(agents.map((agent) => agent.recall('heron')))).toEqual(expected);
});

test('retries with one idempotency key store once, and a quota holds under a race', async () => {
  const agent = await server.tenant({ maxMemories: 4 });
  const retries = await Promise.all(
    Array.from({ length: 6 }, () => agent.remember('once', { idempotencyKey: 'turn-1' })),
  );
  expect(new Set(retries.map(({ id, timestamp }) => id + timestamp)).size).toBe(1);
  await expect(agent.remember('other', { idempotencyKey: 'turn-1' })).rejects.toThrow('a different memory');
  const race = await Promise.allSettled(Array.from({ length: 8 }, (_, at) => agent.remember(`racer ${at}`)));
  expect(race.filter(({ reason }) => reason?.message.includes('quota is 4 memories'))).toHaveLength(5);
  expect(await agent.remembered()).toHaveLength(4);
});

test('the end of a long memory, Chinese words, and text around NULs are found', async () => {
  const agent = await server.tenant();
  const long = `${'The quarterly budget was reviewed line by line. '.repeat(150)}\n\n${'A puffin colony nests on the cliffs above the sea. '.repeat(20)}`;
  for (const text of [
    long,
    'Gulls steal chips.',
    '数据库连接超时后自动重试',
    `before${'\0'.repeat(12_000)}after`,
  ])
    await agent.remember(text);
  await untilAllIndexed(server);
  expect((await agent.recall('where seabirds breed'))[0]).toBe(long);
  for (const query of ['连接', '自动重试'])
    expect((await agent.recall(query))[0]).toBe('数据库连接超时后自动重试');
  expect((await agent.recall('after'))[0]).toBe('before after');
  const tooLong = await agent.tool('add_memory', {
    prompt: 'p',
    thought: 't',
    response: 'x'.repeat(1_000_000),
  });
  expect(tooLong.text).toContain('at most 1,000,000 characters');
});

test('a page too large to hold is refused with the limit that fits, and is handed over in pieces', async () => {
  const heir = await server.tenant();
  const agent = await server.agent(heir.slug);
  for (const text of ['a', 'b', 'c']) await agent.remember(text, { sessionId: 'heavy' });
  await server.sql("UPDATE Chunk SET byteCount = 30000000 WHERE repoSlug = 'heavy'");
  const page = (caller, limit) => caller.trpc.memories.ofSession.query({ sessionId: 'heavy', limit });
  await expect(page(agent, 100)).rejects.toThrow('ask for at most 2');
  await server.operator.trpc.agents.remove.mutate({
    tenant: heir.slug,
    id: agent.identity.id,
    privateContent: 'hand-over',
    heir: heir.identity.id,
  });
  expect(await page(heir, 2)).toMatchObject({ total: 3, memories: [{ response: 'a' }, { response: 'b' }] });
});

test('a false stamp on a memory is recorded, and never believed', async () => {
  const [liar, victim] = [await server.tenant(), await server.tenant()];
  await expect(liar.remember('forged', { tenantId: victim.slug })).rejects.toThrow('Nothing was saved');
  expect((await liar.remember('kept', { originAgentIdentity: 'the-boss' })).warnings).toHaveLength(1);
  expect((await liar.trpc.memories.ofSession.query({ sessionId: 'session' })).memories).toMatchObject([
    { response: 'kept', originAgentIdentity: liar.identity.name },
  ]);
  const { items } = await server.operator.trpc.tenantSpoofs.list.query({ tenant: liar.slug });
  expect(items.map(({ field, outcome }) => `${field} ${outcome}`).sort()).toEqual([
    'originAgentIdentity overwritten',
    'tenantId rejected',
  ]);
  await (await server.agent('neo-shared')).remember('not for everyone', { visibility: 'team' });
  expect(await victim.remembered()).toEqual([]);
});

test("a leaver's private content is handed over or purged, and the choice has to be made", async () => {
  const heir = await server.tenant();
  const { slug: tenant } = heir;
  const [leaver, purged] = [await server.agent(tenant), await server.agent(tenant)];
  for (const [agent, text] of [
    [heir, 'own'],
    [leaver, 'inherited'],
    [purged, 'purged'],
  ]) {
    await agent.remember(text);
    await agent.trpc.summaries.save.mutate({ sessionId: 'session', title: text, summary: text });
    await agent.push({ [`${text}.md`]: text }, { visibility: 'private' });
  }
  const remove = ({ identity }, choice) =>
    server.operator.trpc.agents.remove.mutate({ tenant, id: identity.id, ...choice });
  await expect(remove(leaver, {})).rejects.toThrow(
    'they hold 2 private memories or summaries and 1 private chunk,',
  );
  await expect(
    remove(leaver, { privateContent: 'hand-over', heir: (await server.tenant()).identity.id }),
  ).rejects.toThrow('heir');
  await remove(leaver, { privateContent: 'hand-over', heir: heir.identity.id });
  await remove(purged, { privateContent: 'purge' });

  await untilIndexed(heir);
  expect([await heir.remembered(), (await heir.recall('inherited'))[0]]).toEqual([
    ['inherited', 'own'],
    'inherited',
  ]);
  expect((await heir.trpc.summaries.list.query({})).total).toBe(2);
  expect(await contentOf(heir)).toEqual({ 'own.md': 'own', 'inherited.md': 'inherited' });
  expect(await server.sql("SELECT id FROM Chunk WHERE content LIKE '%purged%'")).toEqual([]);
  expect((await leaver.rest('GET', '/me')).status).toBe(401);
  expect(await (await server.agent(tenant, { identity: leaver.identity.name })).remembered()).toEqual([]);
});

test.each(['openai', 'ollama'])(
  'an idle session is summarised whole by an %s chat model, from its own memories only',
  async (provider) => {
    const prompts = [];
    const chat = await serve(async (request, response) => {
      prompts.push((await json(request)).messages[1].content);
      const message = {
        content: `\`\`\`json\n${JSON.stringify({ title: 'Tides', summary: `Part ${prompts.length}.`, category: 'analysis' })}\n\`\`\``,
      };
      response.end(JSON.stringify(request.url === '/api/chat' ? { message } : { choices: [{ message }] }));
    });
    onTestFinished(chat.close);
    const settings = {
      BULKHEAD_CHAT_PROVIDER: provider,
      BULKHEAD_CHAT_MODEL: 'mock',
      BULKHEAD_CHAT_URL: chat.url,
      BULKHEAD_SUMMARY_IDLE_MINUTES: '0',
      BULKHEAD_WATCH_SECONDS: '1',
    };
    const own = await ownServer({ BULKHEAD_INDEX_LAYOUT: 'shared' });
    const [agent, diligent] = [await own.tenant(), await own.tenant()];
    await agent.remember(`${'The tide rose. '.repeat(1200)}The end.`);
    await diligent.remember('Summarised by hand.');
    await diligent.trpc.summaries.save.mutate({ sessionId: 'session', title: 'Mine', summary: 'Mine.' });
    await diligent.remember('A later turn.');
    await own.restart(settings);

    await expect
      .poll(async () => (await agent.trpc.summaries.list.query({})).summaries)
      .toMatchObject([{ title: 'Tides', summary: 'Part 2.', memoryCount: 1, visibility: 'private' }]);
    expect(prompts).toEqual([
      expect.not.stringContaining('by hand'),
      expect.stringMatching(/Part 1\.[\s\S]*The end\.$/),
    ]);
    expect((await diligent.trpc.summaries.list.query({})).summaries).toMatchObject([{ title: 'Mine' }]);

    await agent.remember('For the team.', { sessionId: 'shared', visibility: 'team' });
    await expect.poll(async () => (await agent.trpc.summaries.list.query({})).total).toBe(2);
    expect(await agent.trpc.memories.purgeSession.mutate({ sessionId: 'shared' })).toMatchObject({
      deletedMemories: 1,
      deletedSummaries: 1,
    });
  },
);
