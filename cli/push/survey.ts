import { progressBar } from '@/cli/output';
import { messageOf } from '@/server/core/errors';
import { entryHash } from '@/server/core/ids';
import type { PushError } from '@/server/core/push-report';
import type { Source } from './source';

export const unreadable = (sourcePath: string, error: unknown): PushError => ({
  code: 'KB_INGEST_FAILED',
  message: `${sourcePath} cannot be read, so its old version stays: ${messageOf(error)}`,
});

/** Reads each file once to hash it, and keeps none. With a parser of its own, the client cannot tell what is unchanged. */
export function surveySource(source: Source, hasOwnParser: boolean) {
  const files: { sourcePath: string; hash: string | null }[] = [];
  const skipped: { sourcePath: string; reason: string }[] = [];
  const bar = progressBar('Reading', 'files');
  for (const [done, sourcePath] of source.paths.entries()) {
    bar.update(done, source.paths.length);
    try {
      const reading = source.read(sourcePath);
      if (reading && 'reason' in reading) skipped.push({ sourcePath, ...reading });
      else if (reading)
        files.push({ sourcePath, hash: hasOwnParser ? null : entryHash({ sourcePath, ...reading }) });
    } catch {
      // It stays on the list, so that it is not deleted. Sending it reports the error.
      files.push({ sourcePath, hash: null });
    }
  }
  bar.stop();
  return { files, skipped };
}

export type Survey = ReturnType<typeof surveySource>;
