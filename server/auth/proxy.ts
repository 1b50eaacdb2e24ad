import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { once } from 'es-toolkit';
import { isSameSecret } from '@/server/core/ids';
import { log } from '@/server/core/log';
import { displayName } from '@/server/core/names';
import type { Settings } from '@/server/core/settings';
import type { Vouching } from './vouching';

const SECRET_HEADER = 'x-bulkhead-proxy-secret';
const NAME_HEADERS = ['x-preferred-username', 'x-auth-request-preferred-username'];
const GROUPS_HEADER = 'x-auth-request-groups';

/** Every header by which a proxy speaks for a caller. */
export const PROXY_HEADERS = [SECRET_HEADER, ...NAME_HEADERS, GROUPS_HEADER, 'x-forwarded-for'];

const warnOfUntrustedProxy = once(() =>
  log.warn(
    'X-Forwarded-For came without the proxy secret, and is ignored. If a proxy is in front, its callers share one address in logs and sign-in limits until it sends BULKHEAD_PROXY_SECRET.',
  ),
);

function isFromProxy({ proxy }: Settings, headers: IncomingHttpHeaders) {
  const sent = headers[SECRET_HEADER];
  return proxy.secret !== undefined && typeof sent === 'string' && isSameSecret(sent, proxy.secret);
}

/** The last hop is the one that the proxy saw; the client may have written the others. */
export function forwardedAddress(settings: Settings, headers: IncomingHttpHeaders): string | undefined {
  const hops = headers['x-forwarded-for'];
  if (!hops) return undefined;
  if (!isFromProxy(settings, headers)) return void warnOfUntrustedProxy();
  const address = String(hops).split(',').at(-1)?.trim() ?? '';
  return isIP(address) ? address : undefined;
}

export function proxyIdentity(settings: Settings, headers: IncomingHttpHeaders): Vouching | undefined {
  if (!settings.proxy.givesIdentity || !isFromProxy(settings, headers)) return undefined;
  const name = displayName.safeParse(NAME_HEADERS.map((header) => headers[header]).find(Boolean)).data;
  if (!name) return undefined;
  const groups = String(headers[GROUPS_HEADER] ?? '').split(',');
  return {
    issuer: 'proxy',
    subject: name,
    name,
    groups: groups.map((group) => group.trim()),
    at: new Date(),
  };
}
