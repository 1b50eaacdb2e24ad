import type { IncomingMessage, ServerResponse } from 'node:http';
import { getHTTPStatusCodeFromError } from '@trpc/server/http';
import { noCredential } from '@/server/auth/authenticate';
import { PROXY_HEADERS } from '@/server/auth/proxy';
import type { RequestOrigin } from '@/server/core/grant';
import { LIMITS } from '@/server/core/limits';
import { errorForCaller, errorHeaders } from '@/server/routers/errors';
import type { Services } from '@/server/services/services';
import { BodyBudget, readJsonText } from './body';
import { type Door, sendJson } from './door';
import { identify } from './identify';
import { allowedOrigins, refuseForeignOrigin, requireOrigin } from './origin';

const CREDENTIAL_HEADERS = ['authorization', 'cookie', ...PROXY_HEADERS];

const credentialHeadersOf = ({ headers }: IncomingMessage) =>
  Object.fromEntries(
    CREDENTIAL_HEADERS.flatMap((name) => (headers[name] ? [[name, String(headers[name])]] : [])),
  );

/** What every API door does first. The credential comes before the body, so a stranger cannot make us hold one. */
export function createApi(services: Services) {
  const { settings } = services;
  const origins = allowedOrigins(settings.url);
  const budget = new BodyBudget();

  async function admit(
    door: Door,
    path: string,
    request: IncomingMessage,
    response: ServerResponse,
    origin: RequestOrigin,
  ) {
    refuseForeignOrigin(request, origins);
    const principal = await identify(services, request, origin);
    const isPush = door.takesPushes(path);
    if (!principal && (door.needsCredential || isPush)) throw noCredential();
    if (principal?.credential.kind === 'session') requireOrigin(request, origins);

    const share = budget.open(principal?.token?.tenantId ?? principal?.actor.id ?? '');
    try {
      const body = await readJsonText(
        request,
        isPush ? LIMITS.pushBodyBytes : LIMITS.otherBodyBytes,
        share.growTo,
      );
      const context = {
        services,
        request: origin,
        principal,
        credentialHeaders: credentialHeadersOf(request),
        raw: { body, headers: request.headers },
      };
      await door.handle({ request, response, path, body, context });
    } finally {
      share.release();
    }
  }

  return async (
    door: Door,
    path: string,
    request: IncomingMessage,
    response: ServerResponse,
    origin: RequestOrigin,
  ) => {
    response.setHeader('cache-control', 'no-store');
    try {
      await admit(door, path, request, response, origin);
    } catch (cause) {
      // A caller that hung up mid-body is not a fault of ours.
      if (request.errored) return;
      const error = errorForCaller(cause, origin);
      const status = getHTTPStatusCodeFromError(error);
      request.resume();
      if (response.headersSent) response.destroy();
      else sendJson(response, status, door.errorBody(error, status), errorHeaders(error, settings));
    }
  };
}
