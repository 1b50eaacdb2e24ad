import { randomBytes } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { range } from 'es-toolkit';
import { newDatabases, startEngines } from '@/test/support/engines';
import { hasPostgres } from '@/test/support/postgres';
import { scratchFolder, TestServer } from '@/test/support/server';
import { medians, residentMiB, rounded, say } from './measure';
import { searchOverRest, untilIndexed } from './pieces';

const CLIENTS = 16;

async function perSecond(callers, call, milliseconds) {
  const end = performance.now() + milliseconds;
  let done = 0;
  await Promise.all(
    callers.map(async (caller) => {
      for (; performance.now() < end; done++) await call(caller);
    }),
  );
  return Math.round((1000 * done) / milliseconds);
}

async function measure(servers, milliseconds) {
  const [first] = servers;
  const tokens = [];
  for (const _ of range(CLIENTS)) {
    const agent = await first.tenant();
    const files = range(50).map((at) => [`${at}.md`, `Ferry ${at} leaves pier ${at % 7} at ${at % 24}:00.`]);
    await agent.push(Object.fromEntries(files));
    tokens.push(agent.token);
  }
  const spread = (tokenOf) => range(CLIENTS).map((at) => servers[at % servers.length].as(tokenOf(at)));
  const [ofMany, ofOne] = [spread((at) => tokens[at]), spread(() => tokens[0])];
  let count = 0;
  const search = (caller) => searchOverRest(caller, { query: `When does boat ${count++} go?` });
  const remember = (caller) => caller.remember(`Note ${count++}.`);
  const [searchMs, memoryMs] = await medians([() => search(ofMany[0]), () => remember(ofMany[1])]);
  const figures = { searchMs: rounded(searchMs), memoryMs: rounded(memoryMs) };
  for (const [name, callers, call] of [
    ['searchesPerSecond', ofMany, search],
    ['memoriesPerSecond', ofMany, remember],
    ['oneTenantsMemoriesPerSecond', ofOne, remember],
  ]) {
    await untilIndexed(first);
    figures[name] = await perSecond(callers, call, milliseconds);
  }
  return { ...figures, replicaMiB: Math.round(residentMiB(first.process.pid)) };
}

/** What PostgreSQL and a second replica cost. All share one machine, so it cannot show what more machines gain. */
export async function benchReplicas({ quick }, cleanUp) {
  if (!hasPostgres) {
    say('Replicas: skipped, as it needs PostgreSQL and Chroma on the PATH.');
    return {};
  }
  cleanUp(await startEngines());
  const engines = {};
  for (const [name, count] of Object.entries({ SQLite: 1, PostgreSQL: 1, 'PostgreSQL, two replicas': 2 })) {
    say(`Replicas: ${name}…`);
    const folder = scratchFolder();
    const servers = [
      await TestServer.start({
        ...(await newDatabases()).settings,
        ...(name === 'SQLite' && { DATABASE_URL: '' }),
        BULKHEAD_SECRET: randomBytes(24).toString('hex'),
        BULKHEAD_BACKUP_URL: folder,
      }),
    ];
    cleanUp(() => rm(folder, { recursive: true }));
    try {
      if (count === 2) servers.push(await servers[0].replica());
      engines[name] = await measure(servers, quick ? 2000 : 8000);
    } finally {
      for (const server of servers) await server.dispose();
    }
  }
  return { engines };
}
