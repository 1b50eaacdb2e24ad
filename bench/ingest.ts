import { minBy } from 'es-toolkit';
import { TestServer } from '@/test/support/server';
import { openBaseline } from './baseline';
import { chromaBuild } from './chroma';
import { sourceFolder } from './corpus';
import { storedChunks } from './deployment';
import { medians, rounded, say, timed, withPeakMemory } from './measure';
import { pushFolder } from './pieces';

const BASELINE_BATCHES = [1, 4, 32];
const TRIAL_CHUNKS = 96;

async function firstPush(files, build, cleanUp) {
  const server = await TestServer.start((await build.forBulkhead()).settings);
  cleanUp(() => server.dispose());
  const [agent, folder] = [await server.tenant(), sourceFolder(files)];
  const push = () => pushFolder(server, agent, folder);
  return { server, agent, push, ...(await withPeakMemory(() => [server.process.pid], push)) };
}

/** The baseline is handed the chunks ready-made, and embeds them at whichever batch size suits it best. */
async function baselineIngest(chunks, build) {
  const { url } = await build.forBaseline();
  const trials = [];
  for (const batch of [1, ...BASELINE_BATCHES]) {
    const trial = await openBaseline(url, `trial-${trials.length}`);
    trials.push({
      batch,
      ms: await timed(() => trial.ingest('trial', chunks.slice(0, TRIAL_CHUNKS), batch)),
    });
  }
  const { batch } = minBy(trials, ({ ms }) => ms);
  const baseline = await openBaseline(url, 'knowledge');
  return { batch, ms: await timed(() => baseline.ingest('tenant', chunks, batch)) };
}

export async function benchIngest(options, cleanUp) {
  const files = options.quick ? 400 : 2000;
  const build = chromaBuild(options, cleanUp);
  say(`Ingest: ${files / 10} files, then ${files}…`);
  const tenth = await firstPush(files / 10, build, cleanUp);
  await tenth.server.stop();
  const first = await firstPush(files, build, cleanUp);
  const [repushMs] = await medians([first.push], 3);
  const chunks = await storedChunks(first.server, first.agent.slug);
  await first.server.stop();
  say(`Ingest: the same ${chunks.length} chunks into the baseline…`);
  const baseline = await baselineIngest(chunks, build);
  const row = ({ ms }) => ({
    chunks: chunks.length,
    seconds: rounded(ms / 1000),
    chunksPerSecond: rounded((chunks.length * 1000) / ms),
  });
  return {
    ingestSpeedup: rounded(baseline.ms / first.ms),
    repushFraction: rounded(repushMs / first.ms),
    pushMemoryGrowth: rounded(first.peakMiB / tenth.peakMiB),
    ingest: {
      [`Bulkhead, ${files} files`]: { ...row(first), peakMiB: Math.round(first.peakMiB) },
      [`baseline, ${baseline.batch} a call`]: row(baseline),
    },
  };
}
