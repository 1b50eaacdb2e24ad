import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { startMockEmbedder } from '@/test/support/embedder';
import { ROOT, TestServer } from '@/test/support/server';
import { removeFromHome } from '@/test/support/wipes';
import { corpus } from './corpus';
import { residentMiB, rounded, say, timed, withPeakMemory } from './measure';
import { modelWindow, pushPieces, untilIndexed } from './pieces';

/** Fills a deployment, backs it up, destroys it, and restores it until every record is searchable again. */
async function cycle(records, settings) {
  const server = await TestServer.start(settings);
  try {
    const agent = await server.tenant();
    const pieces = corpus(records, modelWindow());
    const searchable = () => untilIndexed(server).then(() => agent.search('read a file'));
    const pushMs = await timed(() => pushPieces(agent, pieces).then(searchable));

    // A fresh process, so that the push's memory is not counted.
    await server.restart();
    const idleMiB = residentMiB(server.process.pid);
    const backup = await withPeakMemory(
      () => [server.process.pid],
      () => server.operator.trpc.backups.create.mutate(),
    );
    await server.stop();
    await removeFromHome(server, 'db', 'index');

    const command = spawn(process.execPath, [join(ROOT, 'bin/bulkhead'), 'restore', '--latest', '--yes'], {
      env: { ...process.env, ...server.settings },
    });
    const restore = await withPeakMemory(
      () => [command.pid],
      () => once(command, 'exit'),
    );
    const indexMs = await timed(() => server.start().then(searchable));
    const { total } = await agent.trpc.documents.list.query({ limit: 1 });
    if (total !== records) throw new Error(`${total} of ${records} records came back.`);
    return {
      pushSeconds: rounded(pushMs / 1000),
      backupSeconds: rounded(backup.ms / 1000),
      backupExtraMiB: Math.round(backup.peakMiB - idleMiB),
      restoreSeconds: rounded(restore.ms / 1000),
      restorePeakMiB: Math.round(restore.peakMiB),
      searchableSeconds: rounded((restore.ms + indexMs) / 1000),
    };
  } finally {
    await server.dispose();
  }
}

/** Growth is measured with vectors from a stand-in of the model's width; the gain over pushing again, with the real model. */
export async function benchBackups({ quick }) {
  const [small, large] = quick ? [2000, 20_000] : [10_000, 100_000];
  say(`Backups: ${small} records with the real model…`);
  const real = await cycle(small, {});
  const embedder = await startMockEmbedder();
  // It would otherwise keep every request.
  embedder.requests.push = () => {};
  const sizes = {};
  try {
    for (const records of [small, large]) {
      say(`Backups: ${records} records…`);
      const { pushSeconds, ...figures } = await cycle(records, {
        ...embedder.settings,
        BULKHEAD_EMBED_WINDOW: '1024',
      });
      sizes[records] = figures;
    }
  } finally {
    embedder.close();
  }
  const growth = (figure) => rounded(sizes[large][figure] / sizes[small][figure]);
  return {
    restoreSpeedup: rounded(real.pushSeconds / real.searchableSeconds),
    backupGrowth: growth('backupSeconds'),
    restoreGrowth: growth('restoreSeconds'),
    restoreMemoryGrowth: growth('restorePeakMiB'),
    backups: { [`${small}, real model`]: real, ...sizes },
  };
}
