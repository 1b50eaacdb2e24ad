import type { IncomingMessage, ServerResponse } from 'node:http';
import { forwardedAddress } from '@/server/auth/proxy';
import type { RequestOrigin } from '@/server/core/grant';
import { randomId } from '@/server/core/ids';
import { MCP_PATHS } from '@/server/core/settings';
import { errorForCaller, RESOURCE_METADATA_PATH } from '@/server/routers/errors';
import type { Services } from '@/server/services';
import { createApi } from './api';
import { sendJson } from './door';
import { mcpDoor } from './mcp';
import { createPages } from './pages';
import { restDoor } from './rest';
import { trpcDoor } from './trpc';

const DOORS = [restDoor, trpcDoor, mcpDoor];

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

/** Sends each request to its door, and everything else to the console. */
export function createRequestHandler(services: Services) {
  const { settings } = services;
  const api = createApi(services);
  const pages = createPages(services);
  const headers = securityHeaders(settings.url);

  /** RFC 9728: tells an MCP client where to get a token. */
  function sendResourceMetadata(resourcePath: string, response: ServerResponse) {
    if (!settings.oidc || !['', ...MCP_PATHS].includes(resourcePath)) {
      return sendJson(response, 404, { message: 'Not found', code: 'NOT_FOUND' });
    }
    const metadata = { resource: settings.url + resourcePath, authorization_servers: [settings.oidc.issuer] };
    sendJson(response, 200, { ...metadata, bearer_methods_supported: ['header'], resource_name: 'Bulkhead' });
  }

  async function dispatch(request: IncomingMessage, response: ServerResponse, origin: RequestOrigin) {
    const [path = ''] = request.url?.split('?', 1) ?? [];
    const door = DOORS.find((door) => door.serves(path));
    if (door) return api(door, path, request, response, origin);
    if (path.startsWith(RESOURCE_METADATA_PATH))
      return sendResourceMetadata(path.slice(RESOURCE_METADATA_PATH.length), response);
    return pages(path, request, response, origin);
  }

  return async (request: IncomingMessage, response: ServerResponse) => {
    const origin = {
      id: randomId('request'),
      address: forwardedAddress(settings, request.headers) ?? request.socket.remoteAddress ?? '',
    };
    response.setHeaders(headers).setHeader('x-request-id', origin.id);
    try {
      await dispatch(request, response, origin);
    } catch (cause) {
      const { message, code } = errorForCaller(cause, origin);
      if (response.headersSent) response.destroy();
      else sendJson(response, 500, { message, code });
    }
  };
}
