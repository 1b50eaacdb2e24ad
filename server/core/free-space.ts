import { statfs } from 'node:fs/promises';

/** With less, an index cannot follow a push. */
export const LEAST_FREE_BYTES = 16 * 2 ** 20;

export async function freeBytes(folder: string) {
  const { bavail, bsize } = await statfs(folder);
  return bavail * bsize;
}
