import { attempt, isPlainObject, sumBy } from 'es-toolkit';
import { z } from 'zod';
import { sha256 } from '@/server/core/ids';
import { JsonTooLarge, parseWithinLimits } from '@/server/core/json-limits';
import { LIMITS } from '@/server/core/limits';
import { describeIssues, listUpToFault } from '@/server/core/names';
import { count, FORMAT_VERSION } from '@/server/core/rows';
import { decodeText } from '@/server/core/text';

export const BACKUP_KINDS = ['scheduled', 'manual', 'safety', 'export'] as const;
export type BackupKind = (typeof BACKUP_KINDS)[number];

const PART_NAMES = ['registry', 'kb', 'memory', 'members'] as const;

const part = z.object({
  stream: z.string().regex(/^[\w-]{1,64}$/),
  name: z.enum(PART_NAMES),
  file: z.string().regex(/^[\w-]{1,64}\/[a-z]{1,20}\.jsonl\.gz(\.age)?$/),
  /** Of the stored bytes. */
  sha256: z.string(),
  bytes: z.int().min(0),
  /** Chunks, or for a registry all rows. */
  records: count.min(0),
  /** The last journal entry that it includes, and what the ledger then said. */
  ledger: z.object({ seq: count, kb: count, memory: count }),
  /** It was taken while content was known to be lost. */
  isShort: z.boolean(),
});
export type Part = z.infer<typeof part>;

const manifest = z.object({
  format: z.literal('bulkhead-backup'),
  version: z.literal(FORMAT_VERSION),
  id: z.string(),
  kind: z.enum(BACKUP_KINDS),
  createdAt: z.iso.datetime(),
  parts: listUpToFault(part).refine(
    (parts) => Number.isSafeInteger(sumBy(parts, ({ records, bytes }) => records + bytes)),
    'state more records or bytes than a deployment can hold',
  ),
});
export type Manifest = z.infer<typeof manifest>;

export const writeManifest = (body: Manifest) =>
  JSON.stringify({ ...body, checksum: sha256(JSON.stringify(body)) }, null, 1);

/** Throws an error that says what is wrong with it. */
export function readManifest(bytes: Uint8Array): Manifest {
  if (bytes.length > LIMITS.backupManifestBytes)
    throw new Error(`its manifest is larger than ${LIMITS.backupManifestBytes / 2 ** 20} MiB`);
  const [error, sent] = attempt(() => parseWithinLimits(decodeText(bytes)));
  if (error instanceof JsonTooLarge) throw new Error(`its manifest ${error.excess}`);
  if (!isPlainObject(sent)) throw new Error('its manifest is cut off or is not JSON');
  const { checksum, ...body } = sent;
  if (typeof body.version === 'number' && body.version > FORMAT_VERSION)
    throw new Error(`a newer Bulkhead wrote it (format ${body.version}; this one reads ${FORMAT_VERSION})`);
  if (checksum !== sha256(JSON.stringify(body))) throw new Error('its manifest does not match its checksum');
  const parsed = manifest.safeParse(body);
  if (parsed.error) throw new Error(`its manifest has ${describeIssues(parsed.error)}`);
  return parsed.data;
}
