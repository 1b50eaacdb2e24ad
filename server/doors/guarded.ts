import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { getHTTPStatusCodeFromError } from '@trpc/server/http';
import { forwardedAddress } from '@/server/auth/proxy';
import type { RequestOrigin } from '@/server/core/grant';
import type { Settings } from '@/server/core/settings';
import { errorForCaller, errorHeaders } from '@/server/routers/errors';
import { sendJson } from './door';
import { followRequest } from './request-log';

const securityHeaders = (url: string) =>
  new Map(
    Object.entries({
      'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
      'x-content-type-options': 'nosniff',
      'x-frame-options': 'DENY',
      'referrer-policy': 'same-origin',
      'cross-origin-opener-policy': 'same-origin',
      'cross-origin-resource-policy': 'same-origin',
      'permissions-policy': 'camera=(), microphone=(), geolocation=()',
      ...(url.startsWith('https:') && { 'strict-transport-security': 'max-age=31536000' }),
    }),
  );

/** What every answer gets: an id, a line in the log, the security headers, and no word of an unexpected error. */
export function guarded(
  settings: Settings,
  dispatch: (request: IncomingMessage, response: ServerResponse, origin: RequestOrigin) => Promise<void>,
) {
  const headers = securityHeaders(settings.url);
  return async (request: IncomingMessage, response: ServerResponse) => {
    const origin = {
      id: randomUUID(),
      address: forwardedAddress(settings, request.headers) ?? request.socket.remoteAddress ?? '',
    };
    response.setHeaders(headers).setHeader('x-request-id', origin.id);
    followRequest(request, response, origin);
    try {
      await dispatch(request, response, origin);
    } catch (cause) {
      const error = errorForCaller(cause, origin);
      const { message, code } = error;
      if (response.headersSent) response.destroy();
      else
        sendJson(
          response,
          getHTTPStatusCodeFromError(error),
          { message, code },
          errorHeaders(error, settings),
        );
    }
  };
}
