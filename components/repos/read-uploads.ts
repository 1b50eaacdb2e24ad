import { formatBytes } from '@/components/ui/format';
import { type FileReading, readFileBytes } from '@/server/core/file-reading';
import { LIMITS } from '@/server/core/limits';

export const isTooLarge = (file: File) => file.size > LIMITS.pushedFileBytes;

async function read(file: File): Promise<FileReading> {
  if (isTooLarge(file)) return { reason: `it is larger than ${formatBytes(LIMITS.pushedFileBytes)}` };
  const bytes = await file.arrayBuffer().catch(() => undefined);
  if (!bytes) return { reason: 'it is a folder, or the browser could not read it' };
  return readFileBytes(file.name, new Uint8Array(bytes));
}

/** The `files` and `skipped` of a push. */
export async function readUploads(chosen: readonly File[], prefix: string) {
  const readings = await Promise.all(
    chosen.map(async (file) => ({ sourcePath: prefix + file.name, ...(await read(file)) })),
  );
  return {
    files: readings.filter((reading) => 'content' in reading),
    skipped: readings.filter((reading) => 'reason' in reading),
  };
}
