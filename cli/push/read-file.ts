import { lstatSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf } from '@/server/core/errors';
import { type FileReading, readFileBytes } from '@/server/core/file-reading';
import { LIMITS } from '@/server/core/limits';
import { SKIPPED } from './skipped';

export type Reading = FileReading | undefined;

/** A file's content, why it is skipped, or undefined if it is gone. `root` must hold no links itself. */
export function readForPush(root: string, sourcePath: string): Reading {
  const file = join(root, sourcePath);
  try {
    const stats = lstatSync(file);
    // Git still lists the files of a folder that a link has replaced.
    if (stats.isSymbolicLink() || realpathSync.native(dirname(file)) !== dirname(file))
      return { reason: SKIPPED.link };
    if (stats.isDirectory()) return { reason: SKIPPED.submodule };
    if (!stats.isFile()) return { reason: SKIPPED.special };
    if (stats.size > LIMITS.pushedFileBytes) return { reason: SKIPPED.large };
    return readFileBytes(sourcePath, readFileSync(file));
  } catch (error) {
    if (!['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '')) throw error;
    return sourcePath.includes('\uFFFD') ? { reason: SKIPPED.name } : undefined;
  }
}
