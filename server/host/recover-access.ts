import { existsSync } from 'node:fs';
import { systemGrant } from '@/server/auth/grants';
import { newLink } from '@/server/auth/secrets';
import { StartupError } from '@/server/core/errors';
import { readSettings } from '@/server/core/settings';
import { fromNow, HOUR_MS } from '@/server/core/time';
import { openStore } from '@/server/store/store';

/**
 * For whoever can read the home folder. With an address, that person becomes an operator and gets a
 * reset link; without, the link makes a new operator. It works while the server runs, and is audited.
 */
export async function recoverAccess(environment: NodeJS.ProcessEnv, email: string | undefined) {
  const settings = readSettings(environment);
  if (!existsSync(settings.databaseFile)) {
    throw new StartupError(
      `There is no database at ${settings.databaseFile}. Set BULKHEAD_HOME as the server has it.`,
    );
  }
  const store = openStore(settings.databaseFile);
  try {
    const grant = systemGrant('host.recover-access');
    const { url, secret } = newLink(settings, email ? 'reset' : 'setup', fromNow(HOUR_MS));
    if (email) {
      const person = await store.credentials.personByEmail(email.trim().toLowerCase());
      if (!person)
        throw new StartupError(`Nobody signs in as ${email}. Leave the address out to make a new operator.`);
      await store.users(grant).setDisabled(person.id, false);
      await store.users(grant).setRole(person.id, 'operator');
      await store.links(grant).createReset(person.id, secret);
    } else {
      await store.links(grant).createSetup(secret);
    }
    return { url, expiresAt: secret.expiresAt };
  } finally {
    await store.close();
  }
}
