import { systemGrant } from '@/server/auth/grants';
import { newLink } from '@/server/auth/secrets';
import { StartupError } from '@/server/core/errors';
import { readSettings } from '@/server/core/settings';
import { fromNow, HOUR_MS } from '@/server/core/time';
import { probeDatabase, shownAddress } from '@/server/store/probe';
import { openStore } from '@/server/store/store';

/**
 * For whoever can reach the database. With an address, that person becomes an operator and gets a
 * reset link; without, the link makes a new operator. It works while the server runs, and is audited.
 */
export async function recoverAccess(environment: NodeJS.ProcessEnv, email: string | undefined) {
  const settings = readSettings(environment);
  if (['missing', 'empty'].includes((await probeDatabase(settings)).state)) {
    throw new StartupError(
      `There is no database at ${shownAddress(settings)}. Set BULKHEAD_HOME and DATABASE_URL as the server has them.`,
    );
  }
  const store = await openStore(settings);
  try {
    const grant = systemGrant('host.recover-access');
    const { url, secret } = newLink(settings, email ? 'reset' : 'setup', fromNow(HOUR_MS));
    if (email) {
      const person = await store.credentials.personByEmail(email.trim().toLowerCase());
      if (!person)
        throw new StartupError(`Nobody signs in as ${email}. Leave the address out to make a new operator.`);
      await store.users(grant).lockOut(person.id);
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
