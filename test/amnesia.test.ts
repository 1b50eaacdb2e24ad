import { expect, test } from 'vitest';
import { isExternal } from './support/engines';
import { serverWithMockEmbedder } from './support/lifecycle';
import { openAlerts, removeFromHome, restoreOnHost } from './support/wipes';

/** The full size is `AMNESIA_MEMORIES=10000`, with any number of `AMNESIA_ROUNDS`. */
const MEMORIES = Number(process.env.AMNESIA_MEMORIES ?? 400);
const ROUNDS = Number(process.env.AMNESIA_ROUNDS ?? 2);
const SESSION_LENGTH = 20;

/** Park and Miller's generator, so that the kill points can be repeated. */
function seeded(seed) {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

test('every acknowledged memory survives kill -9 and the loss of db/ and index/', {
  timeout: 240_000 + MEMORIES * ROUNDS * 30,
}, async () => {
  const { server } = await serverWithMockEmbedder({ BULKHEAD_INDEX_LAYOUT: 'shared' });
  const random = seeded(Number(process.env.AMNESIA_SEED ?? 90_210));
  const clients = [];
  const revoked = [];
  const join = async (agent) => clients.push({ agent: await agent, kept: new Set(), unsure: new Set() });
  for (let tenant = 0; tenant < 2; tenant++) {
    await join(server.tenant());
    await join(server.agent(clients.at(-1).agent.slug));
  }

  for (let round = 0; round < ROUNDS; round++) {
    // The first round writes the full number and outlasts its backup; the later ones die anywhere, also during the backup.
    const killAt = round === 0 ? MEMORIES : Math.ceil(MEMORIES * random());
    let acknowledged = 0;
    let killed;
    const work = [];

    async function write({ agent, kept, unsure }, lane) {
      for (let session = 0; !killed; session++) {
        const sessionId = `round${round}-lane${lane}-session${session}`;
        const texts = [];
        for (let turn = 0; turn < SESSION_LENGTH; turn++) {
          const text = `note${round}x${lane}x${session}x${turn}x${agent.identity.id.slice(-6)}`;
          unsure.add(text);
          await agent.remember(text, { sessionId });
          unsure.delete(text);
          kept.add(text);
          texts.push(text);
          acknowledged += 1;
          if (acknowledged === MEMORIES / 2) work.push(midway().catch(untilKilled));
          if (acknowledged >= killAt && revoked.length > 0) killed ??= server.stop('SIGKILL');
        }
        if (session % 3 !== 1) continue;
        for (const text of texts) kept.delete(text) && unsure.add(text);
        await agent.trpc.memories.purgeSession.mutate({ sessionId });
        for (const text of texts) unsure.delete(text);
      }
    }

    async function midway() {
      const doomed = await server.agent(clients[0].agent.slug);
      await server.operator.trpc.backups.create.mutate();
      await server.operator.trpc.tokens.revoke.mutate({ tenant: doomed.slug, id: doomed.tokenId });
      revoked.push(doomed);
      await join(server.tenant());
      await write(clients.at(-1), 0);
    }

    const untilKilled = (error) => expect(killed, error.message).toBeDefined();
    await Promise.all(
      clients.flatMap((client) => [0, 1].map((lane) => write(client, lane).catch(untilKilled))),
    );
    await Promise.all([killed, ...work]);
    // On PostgreSQL the journal follows the commit, so the database has to outlast the kill by a moment.
    if (isExternal) await server.start().then(() => server.stop());
    await removeFromHome(server, 'db', 'index');
    expect(await restoreOnHost(server)).toMatchObject({ code: 0 });
    await server.start();

    await expect
      .poll(() => server.sql('SELECT count(*) AS left FROM Backlog'), { timeout: 60_000 + MEMORIES * 20 })
      .toEqual([{ left: 0 }]);
    for (const { agent, kept, unsure } of clients) {
      const found = await agent.remembered();
      expect(found.filter((text) => !unsure.has(text))).toEqual([...kept].sort());
      for (const text of [...kept].filter(() => random() < 40 / kept.size))
        expect(await agent.recall(text, { nResults: 100 })).toContain(text);
    }
    for (const agent of revoked) expect((await agent.rest('GET', '/me')).status).toBe(401);
    expect((await server.operator.trpc.audit.verify.query({})).faults).toEqual([]);
    // This also compares every record in Chroma with the database.
    expect(await openAlerts(server)).toEqual([]);
  }
  expect(revoked.length).toBeGreaterThan(0);
});
