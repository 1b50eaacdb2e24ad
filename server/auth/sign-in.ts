import type { NextAuthOptions } from 'next-auth';
import type { OAuthConfig } from 'next-auth/providers/oauth';
import { messageOf, Refusal } from '@/server/core/errors';
import type { Actor, RequestOrigin } from '@/server/core/grant';
import { sha256 } from '@/server/core/ids';
import { LIMITS } from '@/server/core/limits';
import { log } from '@/server/core/log';
import { email as emailSchema } from '@/server/core/names';
import { currentRequest } from '@/server/core/request-context';
import type { Settings } from '@/server/core/settings';
import { DAY_MS, fromNow } from '@/server/core/time';
import { isDatabaseOutage } from '@/server/store/outage';
import type { Store } from '@/server/store/store';
import { provenGrant } from './grants';
import { passwordMatches } from './passwords';
import { actorOf } from './principal';
import type { SessionCookies } from './session-cookie';
import { Throttle } from './throttle';
import { admit, vouchingOf } from './vouching';

const SESSION_MS = 7 * DAY_MS;
/** How many addresses' worth of guesses one account takes, and accounts' worth one address makes. */
const SPREAD = 10;
/** next-auth swallows what `profile` throws, so it returns one of these ids, which the sign-in page is told. */
const NO_SESSION = { refused: 'AccessDenied', failed: 'Callback' };

/** Slows password guessing, without letting a stranger at one address lock an account's owner out. */
export function passwordGuard(store: Store) {
  const attempts = new Throttle(store, 15 * 60, 'password attempts in 15 minutes');
  return async function check(
    account: string,
    { address }: RequestOrigin,
    password: string,
    hash: string | null | undefined,
  ) {
    const limit = LIMITS.signInAttemptsPerQuarterHour;
    const pair = `${address} ${sha256(account)}`;
    await attempts.spend(pair, limit);
    await attempts.spend(`address ${address}`, limit * SPREAD);
    await attempts.spend(`account ${sha256(account)}`, limit * SPREAD);
    const matches = await passwordMatches(password, hash);
    if (matches)
      await Promise.all([
        attempts.forget(pair),
        attempts.refund(`address ${address}`),
        attempts.refund(`account ${sha256(account)}`),
      ]);
    return matches;
  };
}

export type PasswordCheck = ReturnType<typeof passwordGuard>;

/** next-auth runs the sign-in flow and the cookie. Its "user id" is the id of our session row. */
export function nextAuthOptions(
  store: Store,
  cookies: SessionCookies,
  checkPassword: PasswordCheck,
  settings: Settings,
): NextAuthOptions {
  function startSession(actor: Actor, proof: string) {
    const { userAgent, ...request } = currentRequest();
    const grant = provenGrant(actor, proof, { request, event: 'session.start' });
    return store.account(grant).startSession(userAgent.slice(0, 300), fromNow(SESSION_MS));
  }

  async function byPassword({ email = '', password = '' }: Record<string, unknown> = {}) {
    const address = emailSchema.safeParse(email).data ?? '';
    const person = await store.credentials.personByEmail(address);
    const matches = await checkPassword(address, currentRequest(), String(password), person?.passwordHash);
    return person && matches && !person.disabledAt
      ? { id: await startSession(actorOf(person), 'password') }
      : null;
  }

  async function byProvider(oidc: NonNullable<Settings['oidc']>, claims: Record<string, unknown>) {
    const { groups = [], ...vouching } = vouchingOf(oidc, claims);
    const person = await admit(store, settings, { ...vouching, groups }, currentRequest());
    return { id: await startSession(actorOf(person), 'oidc') };
  }

  // next-auth asks for the user only once the ID token's signature, issuer, audience and nonce have held.
  const oidcProvider = (oidc: NonNullable<Settings['oidc']>): OAuthConfig<Record<string, unknown>> => ({
    id: 'oidc',
    type: 'oauth',
    name: oidc.name,
    wellKnown: oidc.discoveryUrl,
    clientId: oidc.clientId,
    clientSecret: oidc.clientSecret,
    authorization: { params: { scope: oidc.scopes } },
    checks: ['pkce', 'state', 'nonce'],
    idToken: true,
    userinfo: {
      // Providers differ in which of the two carries the name and the groups.
      request: async ({ client, tokens }) => {
        const tokenSet = tokens as Exclude<Parameters<typeof client.userinfo>[0], string>;
        return {
          ...(client.issuer.metadata.userinfo_endpoint ? await client.userinfo(tokenSet) : {}),
          ...tokenSet.claims(),
        };
      },
    },
    profile: (claims) =>
      byProvider(oidc, claims).catch((err) => {
        if (!(err instanceof Refusal)) log.error({ err }, 'A sign-in failed');
        return { id: err instanceof Refusal ? NO_SESSION.refused : NO_SESSION.failed };
      }),
  });

  return {
    secret: cookies.secret,
    session: { strategy: 'jwt', maxAge: SESSION_MS / 1000 },
    cookies: { sessionToken: cookies.definition },
    pages: { signIn: '/sign-in', error: '/sign-in' },
    providers: [
      {
        id: 'credentials',
        type: 'credentials',
        name: 'Password',
        credentials: {},
        // next-auth shows the browser whatever is thrown here.
        authorize: (fields) =>
          byPassword(fields).catch((err) => {
            if (err instanceof Refusal) throw err;
            log.error({ err }, 'A sign-in failed');
            throw new Error(
              `${isDatabaseOutage(err) ? 'The database is not answering' : 'The server failed'}. Try again.`,
            );
          }),
      },
      ...(settings.oidc ? [oidcProvider(settings.oidc)] : []),
    ],
    callbacks: {
      signIn: ({ user: { id } }) => (Object.values(NO_SESSION).includes(id) ? `/sign-in?error=${id}` : true),
    },
    events: {
      async signOut({ token }) {
        const session = token?.sub ? await store.credentials.session(token.sub) : null;
        if (!session) return;
        const grant = provenGrant(actorOf(session.identity), session.id, {
          request: currentRequest(),
          event: 'session.end',
        });
        await store.account(grant).endSession(session.id);
      },
    },
    // Its own logger prints provider answers whole, tokens included.
    logger: {
      error: (code, details) =>
        log.warn({ code, cause: messageOf('error' in details ? details.error : details) }, 'Sign-in error'),
      warn: () => {},
      debug: () => {},
    },
  };
}
