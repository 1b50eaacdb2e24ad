import { readdirSync } from 'node:fs';
import { range } from 'es-toolkit';
import { TestServer } from '@/test/support/server';
import { chromaBuild } from './chroma';
import { percentile, residentMiB, rounded, say, timed } from './measure';
import { searchOverRest, untilIndexed } from './pieces';

/** Every tenant pushes, and then finds its own text. Bulkhead's own older Chroma would need 16 GB of disk for this. */
export async function benchTenants(options, cleanUp) {
  if (!options.chroma) {
    say('Tenants: skipped, as it needs --chroma.');
    return {};
  }
  const count = options.quick ? 100 : 1000;
  say(`Tenants: ${count}…`);
  const chroma = await chromaBuild(options, cleanUp).forBulkhead();
  const server = await TestServer.start(chroma.settings);
  cleanUp(() => server.dispose());
  const agents = [];
  for (const at of range(count)) {
    agents.push(await server.tenant());
    await agents[at].push({ 'notes.md': `Ferry number ${at} leaves at nine.` }, { waitMs: 0 });
  }
  await untilIndexed(server);
  const times = [];
  for (const agent of agents) {
    const search = async () => {
      const results = await searchOverRest(agent, { query: 'When does the boat go?' });
      if (results.length !== 1 || results[0].tenantId !== agent.slug)
        throw new Error(`${agent.slug} got a wrong answer.`);
    };
    times.push(await timed(search));
  }
  const usage = (pid) => ({
    descriptors: readdirSync(`/proc/${pid}/fd`).length,
    residentMiB: Math.round(residentMiB(pid)),
  });
  return {
    tenants: count,
    manyTenantsSearchP50Ms: rounded(percentile(times, 0.5)),
    manyTenants: { server: usage(server.process.pid), chroma: usage(chroma.pid) },
  };
}
