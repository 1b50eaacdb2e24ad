import { range } from 'es-toolkit';
import { SHARED_TENANT } from '@/server/core/access';
import { chromaPidOf } from '@/test/support/chroma';
import { openBaseline } from './baseline';
import { chromaBuild } from './chroma';
import { loadDeployment, storedChunks } from './deployment';
import { inTurns, medians, percentile, rounded, say, timed, withPeakMemory } from './measure';
import { benchNeighbours } from './neighbours';
import { searchOverRest, untilIndexed } from './pieces';
import { embedQueries, recallAt10 } from './recall';
import { TIMED, workload } from './workload';

const CLIENTS = 16;
const WARM_UP_SECONDS = 8;
const THROUGHPUT_SECONDS = { quick: 5, full: 15 };

async function openSide(tenants, load, options, cleanUp) {
  const chroma = await chromaBuild(options, cleanUp).forBulkhead();
  const { server, agents } = await loadDeployment(tenants, chroma.settings, cleanUp);
  const nextQuery = load.queries();
  return {
    server,
    agents,
    pids: [server.process.pid, chroma.pid ?? chromaPidOf(server)],
    nextQuery,
    search: (slug) => searchOverRest(agents.get(slug), { query: nextQuery() }),
  };
}

async function openBaselineBeside({ server, agents }, load, options, cleanUp) {
  const baseline = await openBaseline((await chromaBuild(options, cleanUp).forBaseline()).url, 'knowledge');
  for (const slug of agents.keys()) await baseline.load(slug, await storedChunks(server, slug));
  const nextQuery = load.queries();
  return { nearest: baseline.nearest, search: (slug) => baseline.search(slug, nextQuery()) };
}

/** Both sides answer in turns, for a tenant of each size. */
async function latencies(ours, baseline, rounds) {
  const queries = await embedQueries(ours.server, range(rounds / 2).map(ours.nextQuery));
  const table = {};
  for (const [size, slug] of Object.entries(TIMED)) {
    const [our, their] = await inTurns([() => ours.search(slug), () => baseline.search(slug)], rounds);
    const [recall, baselineRecall] = await recallAt10(ours.server, slug, queries, [
      async ({ query }) =>
        (await searchOverRest(ours.agents.get(slug), { query, mode: 'vector' })).map(({ id }) => id),
      ({ vector }) => baseline.nearest(slug, vector),
    ]);
    const figures = {
      p50Ms: percentile(our, 0.5),
      p99Ms: percentile(our, 0.99),
      baselineP50Ms: percentile(their, 0.5),
      baselineP99Ms: percentile(their, 0.99),
      speedup: percentile(their, 0.5) / percentile(our, 0.5),
      p99Speedup: percentile(their, 0.99) / percentile(our, 0.99),
      recall,
      baselineRecall,
    };
    table[size] = Object.fromEntries(
      Object.entries(figures).map(([name, figure]) => [name, rounded(figure)]),
    );
  }
  return table;
}

/** A third of the searches are by tenants of each size, and every tenant takes part. */
async function searchesPerSecond(side, slugs, seconds) {
  const bySize = Object.keys(TIMED).map((size) => slugs.filter((slug) => slug.startsWith(size)));
  let searches = 0;
  const endsAt = performance.now() + seconds * 1000;
  async function client() {
    while (performance.now() < endsAt) {
      const [turn, peers] = [Math.floor(searches / bySize.length), bySize[searches++ % bySize.length]];
      await side.search(peers[turn % peers.length]);
    }
  }
  const ms = await timed(() => Promise.all(range(CLIENTS).map(client)));
  return (searches * 1000) / ms;
}

/** Until code is compiled and indexes are read, as in a server that has been running. */
async function warmUp(side, tenants) {
  // One at a time at first, since a cold index can take seconds to answer.
  for (const slug of tenants.keys()) await side.search(slug);
  await searchesPerSecond(side, [...tenants.keys()], WARM_UP_SECONDS);
}

const worst = (table, figure) => Math.min(...Object.values(table).map((row) => row[figure]));
const chunksIn = (tenants) => [...tenants.values()].flat().length;

export async function benchSearch(options, cleanUp) {
  const { quick } = options;
  const rounds = quick ? 60 : 200;
  const load = workload(quick ? 0.1 : 1);
  const open = (tenants) => openSide(tenants, load, options, cleanUp);
  say(`Search: loading ${chunksIn(load.tenants)} chunks into both sides…`);
  const ours = await open(load.tenants);
  const baseline = await openBaselineBeside(ours, load, options, cleanUp);

  say('Search: 16 clients, then one…');
  const seconds = THROUGHPUT_SECONDS[quick ? 'quick' : 'full'];
  const rateOf = (side) => searchesPerSecond(side, [...load.tenants.keys()], seconds);
  for (const side of [ours, baseline]) await warmUp(side, load.tenants);
  let searchRate;
  const { peakMiB } = await withPeakMemory(
    () => ours.pids,
    async () => {
      searchRate = await rateOf(ours);
    },
  );
  const baselineRate = await rateOf(baseline);
  const search = await latencies(ours, baseline, rounds);

  say('Search: beside other tenants that hold a tenth as much…');
  const amongFewer = await open(new Map(load.tenth).set(SHARED_TENANT, load.tenants.get(SHARED_TENANT)));
  await warmUp(amongFewer, load.tenth);
  const [amongManyMs, amongFewerMs] = await medians(
    [ours, amongFewer].map((side) => () => side.search(TIMED.small)),
    rounds,
  );
  await amongFewer.server.stop();

  const figures = {
    chunks: chunksIn(load.tenants),
    searchSpeedup: worst(search, 'speedup'),
    searchP99Speedup: worst(search, 'p99Speedup'),
    searchThroughputRatio: rounded(searchRate / baselineRate),
    searchesPerSecond: rounded(searchRate),
    baselineSearchesPerSecond: rounded(baselineRate),
    recallAt10: worst(search, 'recall'),
    growthRatio: rounded(amongManyMs / amongFewerMs),
    searchingMiB: Math.round(peakMiB),
    ...(await benchNeighbours(ours, options)),
    search,
  };
  if (quick) return figures;

  say('Search: a tenth of everything, then the shared layout…');
  const tenth = await open(load.tenth);
  const tenthBaseline = await openBaselineBeside(tenth, load, options, cleanUp);
  for (const side of [tenth, tenthBaseline]) await warmUp(side, load.tenth);
  const searchAtATenth = await latencies(tenth, tenthBaseline, rounds / 2);
  await tenth.server.stop();
  await ours.server.restart({ BULKHEAD_INDEX_LAYOUT: 'shared' });
  await untilIndexed(ours.server);
  return { ...figures, searchAtATenth, searchInSharedLayout: await latencies(ours, baseline, rounds / 5) };
}
