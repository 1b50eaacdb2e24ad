import { setTimeout as sleep } from 'node:timers/promises';
import { uniqBy } from 'es-toolkit';
import type { Client } from '@/cli/client';
import { progressBar } from '@/cli/output';
import { counted } from '@/server/core/counted';
import type { PushError } from '@/server/core/push-report';
import type { Target } from './send';

const POLL_MS = 250;
/** The server retries by itself, so a failure is reported only once it has lasted this long. */
const PATIENCE_MS = 5000;

/** Follows the repo's backlog until it is empty, or until what is left keeps failing. */
export async function awaitVectors(client: Client, { tenant, repoSlug }: Target, wait: boolean) {
  const bar = progressBar('Embedding', 'chunks');
  let total = 0;
  try {
    for (let lastWell = Date.now(); ; await sleep(POLL_MS)) {
      const { pending, failed, stoppedBecause, failures } = await client.indexing.status.query({
        tenant,
        repo: repoSlug,
      });
      total = Math.max(total, pending);
      bar.update(total - pending, total);
      if (pending > failed && !stoppedBecause) lastWell = Date.now();
      if (wait && pending > 0 && Date.now() - lastWell < PATIENCE_MS) continue;

      const causes = uniqBy(failures, ({ sourcePath }) => sourcePath).map(
        ({ sourcePath, error }) => `${sourcePath}: ${error}`,
      );
      if (stoppedBecause) causes.push(`${counted(pending, 'chunk')} of ${repoSlug}: ${stoppedBecause}`);
      const errors = causes.map(
        (cause): PushError => ({
          code: 'KB_VECTOR_EMBED_FAILED',
          message: `${cause} The text is stored and found by keyword; the server keeps trying.`,
        }),
      );
      return { pending, errors };
    }
  } finally {
    bar.stop();
  }
}
