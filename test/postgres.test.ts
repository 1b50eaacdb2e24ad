import { mkdirSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { outageOf } from '@/server/outages/outage-of';
import { openPostgres } from '@/server/store/engines/postgres';
import { lockKey } from '@/server/store/engines/postgres-locks';
import { placeOf } from '@/server/store/engines/postgres-session';
import { isExternal } from './support/engines';
import { folderWith } from './support/folders';
import { ownServer, pathsOf, untilAllIndexed, untilIndexed, untilJobsEnd } from './support/lifecycle';
import { newDatabase } from './support/postgres';
import { sharedSettings } from './support/replicas';
import { valveTo } from './support/valve';
import { copyDatabase, filesHolding, openAlerts, restoreOnHost, wipeRows } from './support/wipes';

describe.runIf(isExternal)('one server on PostgreSQL', () => {
  test('a backup moves an embedded install to PostgreSQL, without embedding again', async () => {
    const { embedder, settings } = await sharedSettings();
    const { DATABASE_URL, CHROMA_URL, CHROMA_DATABASE, ...portable } = settings;
    const embedded = await ownServer({ ...portable, DATABASE_URL: '' });
    const agent = await embedded.tenant({ name: 'Åland Ferries' });
    const person = await embedded.person({ tenant: agent.slug, role: 'admin' });
    await agent.push({ 'Zeta.md': 'anchor', 'alpha/é.md': 'bilge', 'alpha-b.md': 'capstan' });
    await agent.remember('backed up');
    await untilAllIndexed(embedded);
    await embedded.operator.trpc.backups.create.mutate();
    const listing = async (caller) => (await caller.trpc.repos.folder.query({ repo: 'repo' })).items;
    const [before, { heads }] = [await listing(agent), await embedded.operator.trpc.audit.heads.query()];
    await embedded.stop();

    const address = `${DATABASE_URL}?schema=bulkhead`;
    const restored = await restoreOnHost({
      settings: { ...settings, DATABASE_URL: address, BULKHEAD_HOME: folderWith({}) },
    });
    expect(restored.json()).toMatchObject({ memories: 1, chunks: 3, gaps: [] });
    embedder.requests.length = 0;
    const moved = await ownServer({ ...settings, DATABASE_URL: address });
    const movedAgent = moved.as(agent.token);
    await untilIndexed(movedAgent);
    expect(embedder.inputs()).toEqual([]);
    expect(await listing(movedAgent)).toMatchObject(before.map(({ path }) => ({ path })));
    expect(pathsOf(await movedAgent.search('bilge', { mode: 'vector', limit: 1 }))).toEqual(['alpha/é.md']);
    await movedAgent.remember('after the move');
    expect(await movedAgent.remembered()).toEqual(['after the move', 'backed up']);
    await moved.nobody.signIn(person.email);
    const api = moved.operator.trpc;
    expect((await api.tenants.list.query({ search: 'FERRIES' })).items).toHaveLength(1);
    expect([(await api.audit.verify.query({ heads })).faults, await openAlerts(moved)]).toEqual([[], []]);
    const { id } = await api.backups.drill.mutate();
    await expect.poll(() => api.jobs.get.query({ id })).toMatchObject({ status: 'succeeded' });
  });

  test('a database that was put back while the target was away never overwrites the journal', async () => {
    const { settings } = await sharedSettings();
    const server = await ownServer(settings);
    const agent = await server.tenant();
    await server.stop();
    const putBack = await copyDatabase(server);
    await server.start();
    await agent.remember('heron71');
    await server.stop();
    await putBack();

    // A folder in a segment's place makes the journal unreadable.
    const obstacle = join(settings.BULKHEAD_BACKUP_URL, 'journal', agent.slug, '000000009999.jsonl');
    mkdirSync(obstacle);
    await server.start();
    for (const text of ['other', 'history']) await agent.remember(text);
    rmdirSync(obstacle);
    await server.restart();
    await expect
      .poll(() => openAlerts(server))
      .toMatchObject([{ detail: expect.stringContaining('another history') }]);
    expect(filesHolding(settings.BULKHEAD_BACKUP_URL, 'heron71')).toHaveLength(1);
    expect(await agent.remembered()).toEqual(['history', 'other']);
  });

  test('a restore that has lost its lock commits nothing more, and is finished by whoever holds it next', async () => {
    const { settings } = await sharedSettings();
    const server = await ownServer(settings);
    const agent = await server.tenant();
    await agent.remember('lost');
    await untilIndexed(agent);
    await wipeRows(server, agent.slug, 'memory');
    const rival = new pg.Client(settings.DATABASE_URL);
    await rival.connect();
    onTestFinished(() => rival.end());
    const holdUpWrites = () => rival.query('BEGIN; LOCK TABLE "Chunk" IN SHARE MODE');
    const locks = (condition) =>
      server.sql(
        `SELECT DISTINCT pid FROM pg_locks WHERE ${condition}
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`,
      );
    // A server declares its settings as two-part locks, on the connection that holds all its others.
    const lockHolders = () => locks("locktype = 'advisory' AND objsubid = 2");

    await holdUpWrites();
    const { id } = await server.operator.trpc.restores.start.mutate({
      tenant: agent.slug,
      confirm: agent.slug,
    });
    await expect.poll(() => locks("locktype = 'relation' AND NOT granted")).toHaveLength(1);
    const [{ pid }] = await lockHolders();
    await server.sql('SELECT pg_terminate_backend(?)', pid);
    await rival.query('SELECT pg_advisory_lock($1)', [lockKey(placeOf(settings.DATABASE_URL), id)]);
    await expect
      .poll(async () => (await lockHolders()).filter((holder) => holder.pid !== pid))
      .toHaveLength(1);
    await rival.query('COMMIT');
    // This gets its turn once the restore's transaction has ended.
    await holdUpWrites();
    expect([await server.sql('SELECT id FROM Chunk'), await server.sql('SELECT status FROM Job')]).toEqual([
      [],
      [{ status: 'running' }],
    ]);

    await rival.query('COMMIT; SELECT pg_advisory_unlock_all()');
    await untilJobsEnd(server);
    expect(await agent.remembered()).toEqual(['lost']);
  });

  test('when PostgreSQL falls silent, the queries that wait for it fail as an outage, and later ones work', async () => {
    const database = await newDatabase(process.env.TEST_POSTGRES_URL);
    onTestFinished(database.drop);
    const valve = await valveTo(database.url);
    const engine = await openPostgres(placeOf(valve.url));
    onTestFinished(() => vi.useRealTimers() && engine.close());
    const countTenants = () => engine.read.tenant.count();
    const takeLock = () => engine.locks.take('a lock', async () => {});
    await Promise.all([countTenants(), takeLock()]);

    valve.stall();
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
    const failures = Promise.all([countTenants().catch(outageOf), takeLock().catch(outageOf)]);
    await vi.advanceTimersByTimeAsync(20_000);
    expect(await failures).toMatchObject([{ dependency: 'database' }, { dependency: 'database' }]);
    vi.useRealTimers();
    valve.open();
    await expect.poll(countTenants).toBe(0);
  });
});
