import { setTimeout as sleep } from 'node:timers/promises';
import { range } from 'es-toolkit';
import { sourceFolder } from './corpus';
import { percentile, rounded, say, timed, withPeakMemory } from './measure';
import { pushFolder } from './pieces';
import { TIMED } from './workload';

const SEARCH_EVERY_MS = 50;
const PUSH_EVERY_MS = 1500;
const IDLE_MS = 10_000;

/** Starts calls by the clock. Waiting for each answer first would let a long stall count only once. */
async function paced(call, everyMs, work) {
  let isOver = false;
  const end = () => {
    isOver = true;
  };
  work.then(end, end);
  const times = [];
  for (; !isOver; await sleep(everyMs)) times.push(timed(call));
  return Promise.all(times);
}

const summary = (searches, pushes) => ({
  searchP50Ms: rounded(percentile(searches, 0.5)),
  searchP95Ms: rounded(percentile(searches, 0.95)),
  oneFilePushMs: rounded(percentile(pushes, 0.5)),
});

/** What a small tenant's searches and one-file pushes take, idle and during another tenant's first push. */
export async function benchNeighbours({ server, pids, search, nextQuery }, { quick }) {
  say("Neighbours: idle, then during another tenant's push…");
  const [writer, bulkPusher] = [await server.tenant(), await server.tenant()];
  async function pushOneFile() {
    const content = range(8).map(nextQuery).join('.\n');
    const { pending, errors } = await writer.push({ 'notes.md': content });
    if (pending + errors.length > 0) throw new Error('A one-file push was not indexed.');
  }
  const searchesDuring = (work) => paced(() => search(TIMED.small), SEARCH_EVERY_MS, work);
  const pushesDuring = (work) => paced(pushOneFile, PUSH_EVERY_MS, work);

  const folder = sourceFolder(quick ? 400 : 2000);
  await pushOneFile();
  const idle = summary(await searchesDuring(sleep(IDLE_MS)), await pushesDuring(sleep(IDLE_MS)));
  const bulkPush = withPeakMemory(
    () => pids,
    () => pushFolder(server, bulkPusher, folder),
  );
  const busy = summary(...(await Promise.all([searchesDuring(bulkPush), pushesDuring(bulkPush)])));
  const { peakMiB } = await bulkPush;
  return {
    noisyNeighbourRatio: rounded(busy.searchP95Ms / idle.searchP95Ms),
    oneFilePushRatio: rounded(busy.oneFilePushMs / idle.oneFilePushMs),
    pushingMiB: Math.round(peakMiB),
    neighbours: { idle, busy },
  };
}
