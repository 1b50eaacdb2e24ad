import { setTimeout as sleep } from 'node:timers/promises';
import getPort from 'get-port';
import pg from 'pg';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startMockEmbedder } from './support/embedder';
import { isExternal } from './support/engines';
import { folderWith } from './support/folders';
import { serve } from './support/http';
import {
  codesOf,
  contentOf,
  ended,
  ownServer,
  pathsOf,
  untilIndexed,
  untilJobsEnd,
} from './support/lifecycle';
import { sharedSettings } from './support/replicas';
import { runCli } from './support/server';
import { filesHolding, removeFromHome, restoreOnHost, wipeRows } from './support/wipes';

/** Both start at once, on an empty database. `agents` are one agent, at each. */
async function twoReplicas(changes = {}) {
  const { embedder, settings } = await sharedSettings(changes);
  const replicas = await Promise.all([ownServer(settings), ownServer(settings)]);
  const [one, other] = replicas;
  const agent = await one.tenant();
  const agents = [agent, other.as(agent.token)];
  return { embedder, settings, replicas, one, other, agent, agents, tenant: agent.slug };
}

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, at) => make(at)));
const files = (count, word) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`f${at}.md`, `${word} number${at}`]));

describe.runIf(isExternal)('two replicas', () => {
  test('set up once, and keep one audit chain, journal, quota, rate limit and list of revocations', async () => {
    const { one, other, agent, agents, tenant, replicas } = await twoReplicas();
    const api = one.operator.trpc;
    expect(await one.sql("SELECT name FROM Identity WHERE deploymentRole = 'operator'")).toHaveLength(1);

    await api.tenants.update.mutate({ tenant, maxMemories: 30, maxChunks: 5 });
    const [notes, pushes] = await Promise.all([
      times(60, (at) => agents[at % 2].remember(`note ${at}`).catch(({ message }) => message)),
      times(10, (at) => agents[at % 2].push({ 'a.md': `file ${at}` }, { repoSlug: `repo${at}` })),
      times(10, (at) => replicas[at % 2].agent(tenant)),
    ]);
    expect(notes.filter((note) => /quota is 30/.test(note))).toHaveLength(30);
    expect(codesOf(pushes.flatMap(({ errors }) => errors))).toEqual(new Array(5).fill('KB_QUOTA_EXCEEDED'));
    expect(await agents[1].remembered()).toHaveLength(30);
    expect((await api.audit.verify.query({})).faults).toEqual([]);
    expect(await ended(other, other.operator.trpc.backups.drill.mutate())).toMatchObject({
      error: null,
      result: { memories: 30, backups: [] },
    });

    const limited = await one.tenant({ requestsPerMinute: 10 });
    const statuses = await times(
      30,
      async (at) => (await replicas[at % 2].as(limited.token).rest('GET', '/repos')).status,
    );
    expect(statuses.filter((status) => status === 200)).toHaveLength(10);

    const person = await one.person({ tenant, role: 'reader' });
    const guesses = await times(24, (at) =>
      replicas[at % 2].nobody.signIn(person.email, 'a wrong guess').catch(String),
    );
    expect(guesses.filter((answer) => !answer.includes('Too many'))).toHaveLength(10);

    await api.tokens.revoke.mutate({ tenant, id: agent.tokenId });
    expect((await agents[1].rest('GET', '/me')).status).toBe(401);
  });

  test('search what the other has just written, and leave no mix when they push one repo at once', async () => {
    const { agents } = await twoReplicas();
    await agents[0].push({ 'a.md': 'anchor', 'b.md': 'anchor bilge' }, { waitMs: 0 });
    expect(await agents[1].search('anchor', { mode: 'keyword' })).toHaveLength(2);
    await agents[0].push({ 'a.md': 'capstan' }, { deleted: [{ sourcePath: 'b.md' }], waitMs: 0 });
    expect(await agents[1].search('anchor', { mode: 'keyword' })).toEqual([]);
    await agents[0].remember('the buoys');
    expect(await agents[1].recall('buoys')).toEqual(['the buoys']);

    await times(2, (at) => agents[at].push(files(350, `version${at}`), { waitMs: 0, repoSlug: 'raced' }));
    const versions = Object.values(await contentOf(agents[0], 'raced')).map((text) => text.split(' ')[0]);
    expect([versions.length, new Set(versions).size]).toEqual([350, 1]);

    const compare = (agent) =>
      agent.trpc.sync.query({ repoSlug: 'repo', files: [{ sourcePath: 'a.md', hash: null }] });
    const [older, newer] = [await compare(agents[0]), await compare(agents[1])];
    const send = async ({ syncId }) => codesOf((await agents[0].push({ 'a.md': 'x' }, { syncId })).errors);
    expect([await send(older), await send(newer)]).toEqual([['KB_SYNC_OVERTAKEN'], []]);
  });

  test('embed each text, take each scheduled backup and send each alert once', async () => {
    const { embedder, one, replicas, agent, agents } = await twoReplicas({ BULKHEAD_DRILL_HOURS: '0' });
    const notices = [];
    const hook = await serve(async (request, response) => {
      notices.push(request.headers['webhook-id']);
      await sleep(2500);
      response.end();
    });
    onTestFinished(hook.close);
    await one.operator.trpc.webhooks.create.mutate({
      name: 'hook',
      url: hook.url,
      format: 'generic',
      minSeverity: 'warning',
    });
    await agent.trpc.ingest.mutate({ files: new Array(50).fill({ tenantId: 'globex' }) });

    embedder.fault = () => sleep(150);
    await times(2, (at) => agents[at].push(files(300, `repo${at}`), { waitMs: 0, repoSlug: `repo${at}` }));
    await untilIndexed(agent);
    expect(embedder.inputs()).toHaveLength(600);

    await expect.poll(() => one.sql('SELECT attempts FROM Delivery')).toEqual([{ attempts: 1 }]);
    expect(notices).toHaveLength(1);

    await one.sql("UPDATE Tenant SET createdAt = now() - interval '36 hours' WHERE id = 'neo-shared'");
    await expect.poll(() => one.sql("SELECT 1 FROM Job WHERE status = 'succeeded'")).not.toEqual([]);
    for (const replica of replicas) await replica.operator.trpc.alerts.check.query();
    await sleep(2500);
    expect(await one.sql('SELECT kind FROM Job')).toEqual([{ kind: 'backup' }]);
  });

  test("one finishes the other's indexing and restore when that one is killed", async () => {
    const { embedder, one, other, agent, agents, tenant } = await twoReplicas();
    const texts = Array.from({ length: 600 }, (_, at) => `note ${at}`);
    await times(6, async (lane) => {
      for (const text of texts.slice(lane * 100, lane * 100 + 100)) await agents[lane % 2].remember(text);
    });
    await wipeRows(one, tenant, 'memory');
    const pusher = await one.tenant();
    embedder.fault = () => sleep(1000);
    const cutOff = pusher.push(files(2000, 'word')).catch(() => {});
    await expect.poll(() => one.sql('SELECT 1 FROM File LIMIT 1')).toHaveLength(1);
    const { id } = await one.operator.trpc.restores.start.mutate({ tenant, confirm: tenant });
    await one.stop('SIGKILL');
    await cutOff;
    embedder.fault = () => undefined;

    await untilJobsEnd(other);
    expect((await other.operator.trpc.jobs.get.query({ id })).status).toBe('succeeded');
    expect(await other.as(agent.token).remembered()).toEqual(texts.sort());
    await untilIndexed(other.as(pusher.token));
    await expect.poll(() => other.sql('SELECT status FROM Push')).toEqual([{ status: 'failed' }]);
  });

  test('both follow a change of model, and an erasure leaves nothing on either', async () => {
    const { one, other, agent, agents, tenant, settings } = await twoReplicas({
      BULKHEAD_ERASE_GRACE_HOURS: '0',
    });
    await agent.push({ 'a.md': 'heron71 wades', 'b.md': 'bread rises' });
    const next = Object.assign(await startMockEmbedder(), { width: 768 });
    onTestFinished(next.close);
    await one.operator.trpc.embedding.change.mutate({
      provider: 'openai',
      model: 'wider',
      url: next.settings.BULKHEAD_EMBED_URL,
    });
    await expect
      .poll(() => one.sql('SELECT DISTINCT model FROM Vector'))
      .toEqual([{ model: 'openai:wider' }]);
    for (const caller of agents) {
      await expect
        .poll(async () => (await caller.search('bread', { mode: 'vector' })) && next.inputs().at(-1))
        .toBe('bread');
      await expect
        .poll(() => caller.trpc.search.query({ query: 'rises', mode: 'vector', limit: 1 }))
        .toMatchObject({ degraded: false, results: [{ sourcePath: 'b.md' }] });
    }
    expect(next.inputs().filter((text) => text.includes('wades'))).toHaveLength(1);

    await agent.remember('heron71 again');
    const traces = () =>
      [one.home, other.home, settings.BULKHEAD_BACKUP_URL].map(
        (folder) => filesHolding(folder, 'heron71').length > 0,
      );
    await expect.poll(traces).toEqual([true, true, true]);
    await other.operator.trpc.tenants.erase.mutate({ tenant, confirm: tenant });
    await expect.poll(traces).toEqual([false, false, false]);
  });

  test('refuse a replica that would disagree with them, and a restore on the host', async () => {
    const { one, settings } = await twoReplicas();
    for (const [changes, line] of [
      [
        { BULKHEAD_INDEX_LAYOUT: 'shared' },
        'BULKHEAD_INDEX_LAYOUT: the replicas that are running have another',
      ],
      [{ BULKHEAD_SECRET: '' }, 'give every replica CHROMA_URL, BULKHEAD_SECRET and BULKHEAD_BACKUP_URL'],
      [{ DATABASE_URL: `${settings.DATABASE_URL.replace('@', ':plover@')}x` }, 'does not exist'],
    ]) {
      const own = { BULKHEAD_HOME: folderWith({}), PORT: String(await getPort({ host: '127.0.0.1' })) };
      const { code, stderr } = await runCli(['serve'], { ...settings, ...own, ...changes });
      expect([code, stderr.trimEnd().split('\n')]).toEqual([1, [expect.stringContaining(line)]]);
      expect(stderr).not.toContain('plover');
    }
    const { stderr } = await restoreOnHost({ settings: { ...one.settings, BULKHEAD_HOME: folderWith({}) } });
    expect(stderr).toContain('Stop every replica first');
  });

  test('go on by themselves when PostgreSQL drops every connection', async () => {
    const { one, agents } = await twoReplicas();
    await one.sql(
      'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = current_user AND pid <> pg_backend_pid()',
    );
    for (const [at, agent] of agents.entries()) {
      await expect
        .poll(() => agent.push({ [`${at}.md`]: 'anchor' }))
        .toMatchObject({ errors: [], pending: 0 });
    }
    expect(pathsOf(await agents[0].search('anchor')).sort()).toEqual(['0.md', '1.md']);
    await expect.poll(() => one.sql('SELECT 1 FROM Outbox WHERE shippedAt IS NULL')).toEqual([]);
    const { stderr } = await restoreOnHost({ settings: { ...one.settings, BULKHEAD_HOME: folderWith({}) } });
    expect(stderr).toContain('Stop every replica first');
  });

  test('restore a tenant that is writing all the while', async () => {
    const { one, agents, tenant } = await twoReplicas();
    let isDone = false;
    const writing = times(4, async (lane) => {
      while (!isDone) await agents[lane % 2].remember('note');
    });
    for (let round = 0; round < 3; round++)
      expect((await one.operator.trpc.restores.preview.query({ tenant })).gaps).toEqual([]);
    isDone = true;
    await writing;
  });

  test("one tenant's long write holds up no other, even while an operator waits", async () => {
    const { one, agent, agents, tenant, settings } = await twoReplicas();
    const bystander = await one.tenant();
    await agent.remember('first');
    const blocker = new pg.Client(settings.DATABASE_URL);
    await blocker.connect();
    await blocker.query(`BEGIN; SELECT 1 FROM "Ledger" WHERE stream = '${tenant}' FOR UPDATE`);
    const waiting = [agents[1].remember('held up')];
    await expect
      .poll(() =>
        one.sql(
          "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'",
        ),
      )
      .not.toEqual([]);
    waiting.push(one.tenant());
    for (let count = 0; count < 5; count++) await sleep(100).then(() => bystander.remember('note'));
    await blocker.end();
    await Promise.all(waiting);
    expect(await agent.remembered()).toEqual(['first', 'held up']);
  });

  test('wait when the database is lost, and both start once one has restored it', async () => {
    const { one, replicas, agent, agents } = await twoReplicas();
    await agent.remember('only in the journal');
    await Promise.all(replicas.map((replica) => replica.stop()));
    await removeFromHome(one, 'db');
    await Promise.all(replicas.map((replica) => replica.start()));
    const code = new URL(one.recoveryUrl).hash.slice(1);
    await one.nobody.send('POST', '/api/recovery', { code, action: 'restore', confirm: 'restore' });
    for (const caller of agents)
      await expect.poll(() => caller.remembered()).toEqual(['only in the journal']);
  });
});
