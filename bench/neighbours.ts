import { setTimeout as sleep } from 'node:timers/promises';
import { range } from 'es-toolkit';
import { sourceFolder } from './corpus';
import { percentile, rounded, say, timed, withPeakMemory } from './measure';
import { pushFolder } from './pieces';
import { TIMED } from './workload';

const SEARCH_EVERY_MS = 50;
const PUSH_EVERY_MS = 1500;
const IDLE_SECONDS = 12;

/** Starts calls by the clock. Waiting for each answer first would let a long stall count only once. */
async function paced(call, everyMs, isOver) {
  const times = [];
  while (!isOver()) {
    times.push(timed(call));
    await sleep(everyMs);
  }
  return Promise.all(times);
}

/** What a small tenant's searches and one-file pushes take, idle and during another tenant's first push. */
export async function benchNeighbours({ server, pids, search, nextQuery }, { quick }) {
  say("Neighbours: idle, then during another tenant's push…");
  const [writer, bulkPusher] = [await server.tenant(), await server.tenant()];
  async function pushOneFile() {
    const content = range(8).map(nextQuery).join('.\n');
    const { pending, errors } = await writer.push({ 'notes.md': content });
    if (pending + errors.length > 0) throw new Error('A one-file push was not indexed.');
  }
  async function during(work) {
    let isOver = false;
    const [searches, pushes] = await Promise.all([
      paced(
        () => search(TIMED.small),
        SEARCH_EVERY_MS,
        () => isOver,
      ),
      paced(pushOneFile, PUSH_EVERY_MS, () => isOver),
      work().finally(() => {
        isOver = true;
      }),
    ]);
    return {
      searchP50Ms: rounded(percentile(searches, 0.5)),
      searchP95Ms: rounded(percentile(searches, 0.95)),
      oneFilePushMs: rounded(percentile(pushes, 0.5)),
    };
  }

  const folder = sourceFolder(quick ? 400 : 2000);
  await pushOneFile();
  const idle = await during(() => sleep(IDLE_SECONDS * 1000));
  let busy;
  const { peakMiB } = await withPeakMemory(
    () => pids,
    async () => {
      busy = await during(() => pushFolder(server, bulkPusher, folder));
    },
  );
  return {
    noisyNeighbourRatio: rounded(busy.searchP95Ms / idle.searchP95Ms),
    oneFilePushRatio: rounded(busy.oneFilePushMs / idle.oneFilePushMs),
    pushingMiB: Math.round(peakMiB),
    neighbours: { idle, busy },
  };
}
