import { codeOf, Refusal } from '@/server/core/errors';
import { Outage } from '@/server/core/outage';
import { EmbedderError } from '@/server/embedding/embedder';
import { isDatabaseOutage } from '@/server/store/outage';

const FULL_DISK = /^(ENOSPC|EDQUOT|SQLITE_FULL)$/;
const FAILING_DISK = /^(EROFS|EIO|ESTALE|SQLITE_IOERR.*)$/;

/** Prisma keeps the driver's code inside its own error. */
function codesIn(error: unknown, depth = 0): string[] {
  if (depth > 4 || typeof error !== 'object' || error === null) return [];
  const { originalCode, cause, meta } = Object(error);
  const inner = [cause, meta?.driverAdapterError].flatMap((part) => codesIn(part, depth + 1));
  return [String(originalCode ?? codeOf(error)), ...inner];
}

/** Recognises a failure that passes in time, so that the same request may work later. Undefined for any other. */
export function outageOf(error: unknown): Refusal | undefined {
  if (error instanceof Refusal) return error.code === 'SERVICE_UNAVAILABLE' ? error : undefined;
  const outage = (dependency: Outage['dependency'], words: string) =>
    new Outage(dependency, `${words} Try again shortly.`, error);
  const codes = codesIn(error);
  if (codes.some((code) => FULL_DISK.test(code))) return outage('disk', "The server's disk is full.");
  if (codes.some((code) => FAILING_DISK.test(code)))
    return outage('disk', "The server's disk is full or cannot be written.");
  if (error instanceof EmbedderError && error.kind === 'outage') return outage('embedder', error.message);
  // Only the S3 client marks its errors so. It comes before the database, whose network errors look the same.
  if (error instanceof Error && '$metadata' in error)
    return outage('backup_target', 'The backup target cannot be used.');
  if (isDatabaseOutage(error)) return outage('database', 'The database is unavailable.');
  return undefined;
}
