import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { codeOf } from '@/server/core/errors';
import { syncFolder } from '@/server/core/sync-folder';

/** Where backups are kept. Keys are paths with `/`. */
export interface Target {
  /** For people; it holds no credential. */
  location: string;
  /** The object appears whole, or not at all. */
  put(key: string, body: Readable): Promise<void>;
  get(key: string): Promise<Readable>;
  /** The names of the objects and folders directly inside a folder. */
  list(folder: string): Promise<string[]>;
  /** Removes an object, or a folder with all that is in it. */
  remove(key: string): Promise<void>;
}

export const isMissing = (error: unknown) =>
  codeOf(error) === 'ENOENT' || (error instanceof Error && error.name === 'NoSuchKey');

export const folderTarget = (root: string): Target => ({
  location: root,

  async put(key, body) {
    const file = join(root, key);
    const made = await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    try {
      await pipeline(body, createWriteStream(`${file}.partial`, { flush: true, mode: 0o600 }));
      await rename(`${file}.partial`, file);
    } finally {
      await rm(`${file}.partial`, { force: true });
    }
    for (
      let folder = dirname(file);
      folder.length >= dirname(made ?? file).length && folder !== dirname(folder);
      folder = dirname(folder)
    ) {
      await syncFolder(folder);
    }
  },

  get: async (key) => createReadStream(join(root, key)),

  list: (folder) =>
    readdir(join(root, folder)).catch((error) =>
      ['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '') ? [] : Promise.reject(error),
    ),

  remove: (key) => rm(join(root, key), { recursive: true, force: true }),
});
