import { open } from 'node:fs/promises';

/** A new file's name is durable only once its folder has been synced. Windows has no such call. */
export async function syncFolder(folder: string) {
  if (process.platform === 'win32') return;
  await using handle = await open(folder);
  await handle.sync();
}
