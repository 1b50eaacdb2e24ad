import { createRemoteJWKSet, errors, jwtVerify } from 'jose';
import ky from 'ky';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { messageOf, Refusal } from '@/server/core/errors';
import { log } from '@/server/core/log';
import type { Settings } from '@/server/core/settings';
import { HOUR_MS } from '@/server/core/time';
import { vouchingOf } from './vouching';

const JWT = /^[\w-]+\.[\w-]+\.[\w-]*$/;
const QUICKLY = { timeout: 5000, retry: 0 };

const introspection = z.looseObject({
  active: z.boolean(),
  iss: z.string().optional(),
  aud: z.union([z.string(), z.array(z.string())]).default([]),
  exp: z.number().optional(),
});

const refused = (reason: string) => new Refusal('UNAUTHORIZED', `This token is not accepted: ${reason}.`);

/** These say that the provider's keys could not be had, not that the token is bad. */
const PROVIDER_FAULTS = ['ERR_JOSE_GENERIC', 'ERR_JWKS_TIMEOUT', 'ERR_JWKS_INVALID'];

/** Checks an access token's issuer, audience and expiry: a JWT by its signature, any other by introspection. */
export function bearerVerifier(oidc: NonNullable<Settings['oidc']>) {
  const { issuer, audiences, clientId, clientSecret } = oidc;
  const discovery = z.object({
    issuer: z.literal(issuer),
    jwks_uri: z.url(),
    introspection_endpoint: z.url().optional(),
  });
  const discovered = new LRUCache({
    max: 1,
    ttl: HOUR_MS,
    async fetchMethod(url: string) {
      const { jwks_uri, introspection_endpoint } = discovery.parse(await ky.get(url, QUICKLY).json());
      return { keys: createRemoteJWKSet(new URL(jwks_uri)), introspectionUrl: introspection_endpoint };
    },
  });

  async function introspect(token: string, url: string | undefined) {
    if (!url) throw refused('it is not a JWT, and the identity provider offers no introspection');
    const authorization = `Basic ${btoa(`${encodeURIComponent(clientId)}:${encodeURIComponent(clientSecret)}`)}`;
    const answer = ky.post(url, {
      ...QUICKLY,
      headers: { authorization },
      body: new URLSearchParams({ token }),
    });
    const claims = introspection.parse(await answer.json());
    if (!claims.active || (claims.exp ?? Infinity) * 1000 <= Date.now())
      throw refused('it is unknown, revoked or expired');
    if ((claims.iss ?? issuer) !== issuer) throw refused('it is from another issuer');
    if (![claims.aud].flat().some((audience) => audiences.includes(audience)))
      throw refused(`its audience is not ${audiences[0]}`);
    return claims;
  }

  async function claimsOf(token: string) {
    const { keys, introspectionUrl } = await discovered.forceFetch(oidc.discoveryUrl);
    if (!JWT.test(token)) return introspect(token, introspectionUrl);
    return (await jwtVerify(token, keys, { issuer, audience: audiences, requiredClaims: ['exp'] })).payload;
  }

  return async (token: string) => {
    try {
      return vouchingOf(oidc, await claimsOf(token));
    } catch (error) {
      if (error instanceof Refusal) throw error;
      if (error instanceof errors.JOSEError && !PROVIDER_FAULTS.includes(error.code))
        throw refused(error.message);
      log.warn({ cause: messageOf(error) }, 'The identity provider could not check a token');
      throw new Refusal('SERVICE_UNAVAILABLE', 'The identity provider is not answering. Try again shortly.', {
        retryAfterSeconds: 5,
      });
    }
  };
}
