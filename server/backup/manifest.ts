import { z } from 'zod';
import { sha256 } from '@/server/core/ids';
import { FORMAT_VERSION } from '@/server/core/rows';

export const BACKUP_KINDS = ['scheduled', 'manual', 'safety', 'export'] as const;
export type BackupKind = (typeof BACKUP_KINDS)[number];

export const PART_NAMES = ['registry', 'kb', 'memory', 'members'] as const;
export type PartName = (typeof PART_NAMES)[number];

const part = z.object({
  stream: z.string().regex(/^[\w-]+$/),
  name: z.enum(PART_NAMES),
  file: z.string().regex(/^[\w-]+\/[a-z]+\.jsonl\.gz(\.age)?$/),
  /** Of the stored bytes. */
  sha256: z.string(),
  bytes: z.int(),
  /** Chunks, or for a registry all rows. */
  records: z.int(),
  /** The last journal entry that it includes, and what the ledger then said. */
  ledger: z.object({ seq: z.int(), kb: z.int(), memory: z.int() }),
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
  parts: z.array(part),
});
export type Manifest = z.infer<typeof manifest>;

export const writeManifest = (body: Manifest) =>
  JSON.stringify({ ...body, checksum: sha256(JSON.stringify(body)) }, null, 1);

/** Throws an error that says what is wrong with it. */
export function readManifest(text: string): Manifest {
  let sent: Record<string, unknown>;
  try {
    sent = { ...JSON.parse(text) };
  } catch {
    throw new Error('its manifest is cut off or is not JSON');
  }
  const { checksum, ...body } = sent;
  if (Number(body.version) > FORMAT_VERSION)
    throw new Error(`a newer Bulkhead wrote it (format ${body.version}; this one reads ${FORMAT_VERSION})`);
  const parsed = manifest.safeParse(body);
  if (!parsed.success || checksum !== sha256(JSON.stringify(body)))
    throw new Error('its manifest does not match its checksum');
  return parsed.data;
}
