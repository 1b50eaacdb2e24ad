import { mapValues } from 'es-toolkit';
import { readManifest } from '@/server/core/parser-package';
import { Lanes } from '@/server/parsers/lanes';
import { approved, parserPackage, pushTo } from '@/test/support/parsers';
import { TestServer } from '@/test/support/server';
import { percentile, residentMiB, rounded, timed, withPeakMemory } from './measure';

const WHOLE_FILE =
  "export default ({ content }) => [{ kind: 'log', content: content.split('\\n').map((line) => line.trim()).join('\\n') }];";
const LOOP = 'export default () => { for (;;); };';
const HOG = 'export default () => { const kept = []; for (;;) kept.push(new Uint8Array(1e6).fill(1)); };';

const smallFiles = (count, stem) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, at) => [
      `${stem}/${at}.log`,
      `Crossing ${stem} ${at} left the north pier on time, in a light westerly wind.\n`.repeat(6),
    ]),
  );

async function tenantWith(server, source) {
  const agent = await server.tenant();
  await approved(server, agent, parserPackage({ source }));
  return agent;
}

/** The server's memory around two failures, then another tenant's searches, which use memory too, during two more. */
async function besideFailures(server, bystander, source) {
  const agent = await tenantWith(server, source);
  const fail = () => pushTo(agent, 'lines', smallFiles(2, 'bad'));
  const { pid } = server.process;
  const beforeMiB = residentMiB(pid);
  const { peakMiB } = await withPeakMemory(() => [pid], fail);
  const afterMiB = residentMiB(pid);

  const searchMs = [];
  let isOver = false;
  const failing = fail().finally(() => {
    isOver = true;
  });
  while (!isOver) searchMs.push(await timed(() => bystander.search('pier', { mode: 'keyword' })));
  await failing;
  return mapValues({ beforeMiB, peakMiB, afterMiB, searchP95Ms: percentile(searchMs, 0.95) }, rounded);
}

/** One tenant's share of the sandbox, which is one thread, with that thread's start. */
async function sandboxAlone(count) {
  const lanes = new Lanes();
  const task = { source: WHOLE_FILE, manifest: readManifest(parserPackage().manifest), tenantId: 'bench' };
  const waiting = Object.entries(smallFiles(count, 'alone')).map(([sourcePath, content]) => ({
    repoSlug: 'repo',
    sourcePath,
    content,
  }));
  const ms = await timed(async () => {
    while (waiting.length > 0) {
      const outcomes = await lanes.take('bench', (run) => run({ ...task, files: waiting.slice(0, 200) }));
      if (outcomes.at(-1).failure) throw new Error(`The parser failed: ${outcomes.at(-1).failure.message}`);
      waiting.splice(0, outcomes.length);
    }
  }).finally(() => lanes.close());
  return rounded(count / (ms / 1000));
}

/** Whole pushes over HTTP, until the text is stored. Embedding runs meanwhile, as it does in use. */
export async function benchParsers({ quick }) {
  const count = quick ? 500 : 3000;
  const sandboxedFilesPerSecond = await sandboxAlone(count);
  const server = await TestServer.start();
  try {
    const agent = await tenantWith(server, WHOLE_FILE);
    await agent.push(smallFiles(20, 'warm'));
    const misbehavingParsers = {
      'memory growth': await besideFailures(server, agent, HOG),
      'endless loop': await besideFailures(server, agent, LOOP),
    };

    const { errors, changedFiles, durationMs } = await pushTo(agent, 'lines', smallFiles(count, 'timed'));
    if (changedFiles !== count) throw new Error(`The push failed: ${errors[0]?.message}`);
    const { pending } = await agent.trpc.indexing.status.query({});
    const plain = await pushTo(agent, 'raw-text', smallFiles(count, 'plain'));
    return {
      sandboxedFilesPerSecond,
      pushedFilesPerSecond: rounded(count / (durationMs / 1000)),
      pushedWithoutPlugInFilesPerSecond: rounded(count / (plain.durationMs / 1000)),
      shareLeftToEmbed: rounded(pending / count),
      misbehavingParsers,
    };
  } finally {
    await server.dispose();
  }
}
