import { SHARED_TENANT } from '@/server/core/access';
import { sha256 } from '@/server/core/ids';
import type { Settings } from '@/server/core/settings';
import { DAY_MS, fromNow } from '@/server/core/time';
import type { Store } from '@/server/store/store';
import { systemGrant } from './grants';
import { BOOTSTRAP_PREFIX, newLink } from './secrets';

const LOGGED_LINK = 'Printed to a log';

/** Makes what an empty deployment needs. Returns the set-up link while no person is an operator. */
export async function prepareFirstStart(store: Store, settings: Settings, say: (line: string) => void) {
  if (!(await store.credentials.tenant(SHARED_TENANT))) {
    await store
      .registry(systemGrant('tenant.create'))
      .create(SHARED_TENANT, { name: 'Shared with every tenant' });
  }
  const operators = await store.credentials.operators();
  const hash = settings.bootstrapToken && sha256(settings.bootstrapToken);
  if (hash && !(await store.credentials.token(hash))) {
    if (operators.any) {
      say('BULKHEAD_BOOTSTRAP_TOKEN is ignored: it counts only until the deployment has an operator.');
    } else {
      const terms = { scopes: [], repos: null, visibility: 'team' as const, expiresAt: null };
      await store
        .deploymentTokens(systemGrant('token.create'))
        .issueBootstrap(terms, { hash, prefix: BOOTSTRAP_PREFIX });
    }
  }
  if (operators.anyPerson) return undefined;
  // Whoever reads a log could open the link, and then join any tenant.
  const goesToLog = !process.stdout.isTTY;
  if (goesToLog && (await store.credentials.hasTenants())) {
    say('No person is an operator. Run "bulkhead recover-access" on the host for a link that makes one.');
    return undefined;
  }
  const { url, secret } = newLink(settings, 'setup', fromNow(DAY_MS));
  await store.links(systemGrant('setup.link')).createSetup(secret, goesToLog ? LOGGED_LINK : null);
  return url;
}

/** A set-up link that went to a log ends with the first tenant, which the bootstrap token can make meanwhile. */
export const isExposedSetupLink = async (store: Store, link: { purpose: string; label: string | null }) =>
  link.purpose === 'setup' && link.label === LOGGED_LINK && (await store.credentials.hasTenants());
