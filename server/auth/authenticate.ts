import type { IncomingHttpHeaders } from 'node:http';
import { Refusal } from '@/server/core/errors';
import type { RequestOrigin } from '@/server/core/grant';
import { sha256 } from '@/server/core/ids';
import { LIMITS } from '@/server/core/limits';
import type { Settings } from '@/server/core/settings';
import { DAY_MS, fromNow } from '@/server/core/time';
import type { Store } from '@/server/store/store';
import { bearerVerifier } from './oidc-bearer';
import { actorOf, type Principal } from './principal';
import { proxyIdentity } from './proxy';
import { BOOTSTRAP_PREFIX, TOKEN_PREFIX } from './secrets';
import type { SessionCookies } from './session-cookie';
import { Throttle } from './throttle';
import { admit, type Vouching } from './vouching';

const unauthorized = (message: string) => new Refusal('UNAUTHORIZED', message);

const LAPSE_DAYS = 30;
const hasLapsed = (since: Date | null) => since !== null && since < fromNow(-LAPSE_DAYS * DAY_MS);

export const noCredential = () =>
  unauthorized('Sign in, or send a token as "Authorization: Bearer <token>".');

/** Finds out who is calling. It reads the database every time, so revoking acts on the next request. */
export function createAuthenticator(store: Store, cookies: SessionCookies, settings: Settings) {
  const { credentials } = store;
  const verifyBearer = settings.oidc && bearerVerifier(settings.oidc);
  const failures = new Throttle(store, 60, 'failed authentications a minute');

  async function byVouching(
    kind: 'oidc' | 'proxy',
    vouching: Vouching,
    request: RequestOrigin,
  ): Promise<Principal> {
    const person = await admit(store, settings, vouching, request);
    return {
      actor: actorOf(person),
      credential: { kind, id: `${kind}:${person.id}`, expiresAt: null },
      deploymentRole: person.deploymentRole,
      token: null,
    };
  }

  async function byToken(authorization: string, request: RequestOrigin): Promise<Principal> {
    const secret = /^Bearer +(.+)$/i.exec(authorization)?.[1];
    if (!secret) throw unauthorized('The Authorization header must be "Bearer <token>".');
    const token = await credentials.token(sha256(secret));
    // A mistyped token of our own is never shown to the identity provider.
    if (!token && verifyBearer && !secret.startsWith(TOKEN_PREFIX))
      return byVouching('oidc', await verifyBearer(secret), request);
    if (!token) throw unauthorized('This token is not known.');
    if (token.revokedAt || token.identity.disabledAt) throw unauthorized('This token has been revoked.');
    if (token.expiresAt && token.expiresAt <= new Date()) throw unauthorized('This token has expired.');
    // An identity provider does not say who has left: it only stops vouching for them.
    if (hasLapsed(token.identity.vouchedAt))
      throw unauthorized(
        `This token is paused until its owner signs in, which was last over ${LAPSE_DAYS} days ago.`,
      );
    // It has no expiry, which every token that it issues would inherit, and it is easily forgotten.
    const isForgotten = token.prefix === BOOTSTRAP_PREFIX && hasLapsed(token.lastUsedAt ?? token.createdAt);
    if (isForgotten && (await credentials.operators()).anyPerson)
      throw unauthorized(
        `The bootstrap token has lapsed after ${LAPSE_DAYS} days without use. Make an operator token on your account page.`,
      );
    credentials.markUsed(token);
    const { id, expiresAt, tenantId, scopes, repos, visibility, identity } = token;
    return {
      actor: actorOf(identity),
      credential: { kind: 'token', id, expiresAt },
      deploymentRole: tenantId === null ? identity.deploymentRole : null,
      token: { tenantId, scopes, repos, visibility },
    };
  }

  /** A stale cookie counts as none, so that its browser can still sign in or use a link. */
  async function bySession(cookieHeader: string | undefined): Promise<Principal | null> {
    const id = await cookies.sessionIdIn(cookieHeader);
    const session = id ? await credentials.session(id) : null;
    if (!session || session.expiresAt <= new Date() || session.identity.disabledAt) return null;
    return {
      actor: actorOf(session.identity),
      credential: { kind: 'session', id: session.id, expiresAt: null },
      deploymentRole: session.identity.deploymentRole,
      token: null,
    };
  }

  return {
    /** Only failures count, so one bad client cannot lock out good ones behind the same address. */
    countFailure: (address: string) => failures.spend(address, LIMITS.failedAuthenticationsPerMinute),

    /** Null when no credential was sent. */
    identify(headers: IncomingHttpHeaders, request: RequestOrigin) {
      if (headers.authorization) return byToken(headers.authorization, request);
      const vouching = proxyIdentity(settings, headers);
      return vouching ? byVouching('proxy', vouching, request) : bySession(headers.cookie);
    },
  };
}
