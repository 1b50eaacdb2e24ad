// Writes backups and journal lines whose checksums fit whatever they hold, as someone with the files could.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { cipherOf } from '@/server/backup/cipher';
import { writeManifest } from '@/server/backup/manifest';
import { sha256 } from '@/server/core/ids';
import { writeFiles } from '@/test/support/folders';
import { ended } from '@/test/support/lifecycle';
import { unique } from '@/test/support/server';
import { asLines, fromLines } from './mutations';

/** Encrypts and decrypts the files whose names say so. */
export async function envelopeOf(ageKey) {
  const cipher = await cipherOf(ageKey);
  return {
    seal: async (name, bytes) =>
      name.endsWith('.age') ? buffer(await cipher.encrypt(Readable.from([bytes]))) : bytes,
    open: async (name, bytes) => buffer(await cipher.decrypt(name, Readable.from([bytes]))),
  };
}

/** A backup's manifest, and the pages of each part by its file. */
export async function readBackup(folder, { open }) {
  const { checksum, ...manifest } = JSON.parse(readFileSync(join(folder, 'manifest.json'), 'utf8'));
  const pages = {};
  for (const { file } of manifest.parts) {
    const text = gunzipSync(await open(file, readFileSync(join(folder, file))));
    pages[file] = text.length > 0 ? fromLines(text) : [];
  }
  return { manifest, pages };
}

export const pack = (text) => gzipSync(text, { level: 1 });

/** A backup's files by name. `stored` gives the bytes of some parts in place of their pages. */
export async function filesOfBackup({ manifest, pages }, { seal }, stored = {}) {
  const files = {};
  const parts = [];
  for (const part of manifest.parts) {
    const bytes = stored[part.file] ?? (await seal(part.file, pack(asLines(pages[part.file]))));
    files[part.file] = bytes;
    parts.push({ ...part, sha256: sha256(bytes), bytes: bytes.length });
  }
  return { ...files, 'manifest.json': writeManifest({ ...manifest, parts }) };
}

/** The same export under another slug, and with other ids, so that it can be imported beside its source. */
export function renamedExport(backup, slug) {
  const text = JSON.stringify(backup).replaceAll(backup.manifest.parts[0].stream, slug);
  return JSON.parse(text.replace(/[0-9a-f]{24,}/g, (id) => sha256(slug + id).slice(0, id.length)));
}

/** Imports a folder with these files, and gives the job as it ended. */
export function importFiles(server, files, options = {}) {
  const name = unique('import');
  writeFiles(join(server.home, 'imports', name), files);
  return ended(server, server.operator.trpc.imports.start.mutate({ name, ...options }));
}

export const BUNDLE = new URL('../fixtures/compat/backup-2026-01-02T03-00-00.000Z/', import.meta.url);
export const BUNDLE_FILES = {
  chunks: 'kb/knowledge-base-backup-2026-01-02T03-00-00.000Z.jsonl',
  memories: 'mc/memory-backup-2026-01-02T03-00-00.000Z.jsonl',
  summaries: 'mc/summaries-backup-2026-01-02T03-00-00.000Z.jsonl',
};

/** The example bundle's rows of one kind, all owned by one tenant. */
export const bundleRows = (kind, slug) =>
  fromLines(readFileSync(new URL(BUNDLE_FILES[kind], BUNDLE), 'utf8').replace(/acme|globex/g, slug));
