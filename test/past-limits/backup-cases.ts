import { rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { onTestFinished } from 'vitest';
import { LIMITS } from '@/server/core/limits';
import { BUNDLE_FILES, envelopeOf, filesOfBackup, importFiles, pack } from '@/test/fuzz/forgery';
import { writeFiles } from '@/test/support/folders';
import { ended } from '@/test/support/lifecycle';
import { unique } from '@/test/support/server';
import { GiB, MiB, server } from './world';

/** The file is sparse, so it costs no disk. */
async function importWithFileOf(file, bytes) {
  const name = unique('import');
  const folder = join(server.home, 'imports', name);
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFiles(folder, { [file]: '' });
  truncateSync(join(folder, file), bytes);
  return (await ended(server, server.operator.trpc.imports.start.mutate({ name }))).error;
}

/** An export whose first part is this, under a checksum that fits. */
async function importWithPart(stored) {
  const part = {
    stream: 'bomb',
    name: 'members',
    file: 'bomb/members.jsonl.gz',
    records: 0,
    ledger: { seq: 0, kb: 0, memory: 0 },
    isShort: false,
  };
  const manifest = {
    format: 'bulkhead-backup',
    version: 1,
    id: 'bomb',
    kind: 'export',
    createdAt: new Date(),
    parts: [part],
  };
  return (
    await importFiles(server, await filesOfBackup({ manifest }, await envelopeOf(), { [part.file]: stored }))
  ).error;
}

/** Gzip members that follow one another unpack as one. */
const packedBlanks = (bytes, packer) =>
  Buffer.concat(new Array(Math.ceil(bytes / (4 * MiB))).fill(packer(Buffer.alloc(4 * MiB, ' '))));

export const BACKUP_CASES = {
  "a backup's manifest": [
    LIMITS.backupManifestBytes,
    64 * GiB,
    'larger than 64 MiB',
    (bytes) => importWithFileOf('manifest.json', bytes),
  ],
  "a backup's line": [
    LIMITS.backupLineBytes,
    4 * GiB,
    'longer than 128 MiB',
    (bytes) => importWithPart(packedBlanks(bytes, pack)),
  ],
  'a part that unpacks to 1,000 times its size': [
    MiB,
    16 * GiB,
    '400 times its size',
    (bytes) => importWithPart(packedBlanks(bytes, gzipSync)),
  ],
  "a bundle's line": [
    LIMITS.bundleLineBytes,
    64 * GiB,
    'longer than 16 MiB',
    (bytes) => importWithFileOf(BUNDLE_FILES.memories, bytes),
  ],
  "a bundle's description": [
    LIMITS.bundleLineBytes,
    64 * GiB,
    'larger than 16 MiB',
    (bytes) => importWithFileOf('bundle-meta.json', bytes),
  ],
};
