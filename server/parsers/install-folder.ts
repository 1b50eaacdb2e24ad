import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, StartupError } from '@/server/core/errors';
import { packageDigest } from '@/server/core/parser-seal';
import type { Store } from '@/server/store/store';
import { readPackage } from './package-folder';

/** Installs each package in the operator's folder once, so that a restart undoes no revocation. */
export async function installFromFolder(
  registry: ReturnType<Store['parsers']>,
  folder: string,
  say: (line: string) => void,
) {
  if (!existsSync(folder)) return;
  if (!statSync(folder).isDirectory())
    throw new StartupError(`Bad setting BULKHEAD_PARSERS_DIR: ${folder} is not a folder.`);
  for (const name of readdirSync(folder).sort()) {
    if (name.startsWith('.')) continue;
    try {
      const found = readPackage(join(folder, name));
      if (await registry.wasInstalled(packageDigest(found))) continue;
      const { parserId, version } = await registry.install(found);
      say(`Installed the parser ${parserId} ${version}.`);
    } catch (error) {
      say(`The parser in ${join(folder, name)} was not installed: ${messageOf(error)}`);
    }
  }
}
