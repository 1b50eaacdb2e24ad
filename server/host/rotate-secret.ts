import { chown, rename, stat, writeFile } from 'node:fs/promises';
import { keptSecrets, randomSecret, secretFiles } from '@/server/auth/secrets';
import { StartupError } from '@/server/core/errors';
import { readSettings } from '@/server/core/settings';
import { syncFolder } from '@/server/core/sync-folder';

/** Gives the home a new secret, which the server takes up at its next start. */
export async function rotateSecret(environment: NodeJS.ProcessEnv) {
  const settings = readSettings(environment);
  if (settings.secret) {
    throw new StartupError(
      'The secret comes from BULKHEAD_SECRET. Give that a new value, put the old one in BULKHEAD_RETIRED_SECRETS, and restart. Replicas take two more steps: see docs/operating.md.',
    );
  }
  const files = secretFiles(settings.home);
  const { current, retired } = keptSecrets(settings.home);
  if (!current)
    throw new StartupError(`There is no secret in ${settings.home}. Set BULKHEAD_HOME as the server has it.`);
  const owner = await stat(files.current);

  async function replace(file: string, text: string) {
    const partial = `${file}.partial`;
    await writeFile(partial, text, { mode: 0o600, flush: true });
    if (process.getuid?.() === 0) await chown(partial, owner.uid, owner.gid);
    await rename(partial, file);
    await syncFolder(settings.home);
  }

  // In this order, a crash between the two loses nothing.
  await replace(files.retired, `${[...new Set([current, ...retired])].join('\n')}\n`);
  await replace(files.current, randomSecret());
  return { secretFile: files.current, retiredFile: files.retired };
}
