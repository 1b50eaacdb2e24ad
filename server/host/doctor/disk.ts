import { existsSync } from 'node:fs';
import { access, constants, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { freeBytes } from '@/server/core/free-space';
import type { Settings } from '@/server/core/settings';
import { type Finding, fault, ok, warning } from './finding';

/** The folder, or the one that it would be made in. Throws if nothing can be written there. */
export async function writableAt(folder: string): Promise<string> {
  if (!existsSync(folder)) return writableAt(dirname(folder));
  if (!(await stat(folder)).isDirectory()) throw new Error(`${folder} is not a folder.`);
  await access(folder, constants.W_OK | constants.X_OK);
  return folder;
}

export async function checkDisk({ home, lowDiskBytes }: Settings): Promise<Finding[]> {
  const folder = await writableAt(home);
  const free = await freeBytes(folder);
  const room = `${Math.floor(free / 2 ** 20).toLocaleString('en')} MiB are free for ${home}.`;
  const findings = [
    free >= lowDiskBytes
      ? ok(room)
      : fault(`${room} That is less than BULKHEAD_LOW_DISK_MB.`, 'Free some space, or enlarge the disk.'),
  ];
  if (folder === home && process.platform !== 'win32' && (await stat(home)).mode & 0o007)
    findings.push(warning(`Every user of this machine can look into ${home}.`, `Run: chmod o= ${home}`));
  return findings;
}
