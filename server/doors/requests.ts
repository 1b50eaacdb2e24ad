import { readFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { RequestOrigin } from '@/server/core/grant';
import { CLI_FILE } from '@/server/core/package-files';
import { notesOn } from '@/server/core/request-notes';
import { MCP_PATHS } from '@/server/core/settings';
import { signInSeam } from '@/server/core/sign-in-seam';
import { RESOURCE_METADATA_PATH } from '@/server/routers/errors';
import type { Services } from '@/server/services/services';
import { createApi } from './api';
import { sendJson } from './door';
import { guarded } from './guarded';
import { mcpDoor } from './mcp';
import { serveMetrics } from './metrics';
import type { Pages } from './pages';
import { restDoor } from './rest';
import { trpcDoor } from './trpc';

const DOORS = [
  ['rest', restDoor],
  ['trpc', trpcDoor],
  ['mcp', mcpDoor],
] as const;

/** Sends each request to its door, and everything else to the console. */
export function createRequestHandler(services: Services, pages: Pages) {
  const { settings } = services;
  const api = createApi(services);
  signInSeam.bulkheadSignIn = services.signInOptions;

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
    for (const [name, door] of DOORS) {
      if (!door.serves(path)) continue;
      notesOn(origin).door = name;
      return api(door, path, request, response, origin);
    }
    if (path === '/metrics') {
      notesOn(origin).door = 'metrics';
      return serveMetrics(services, request, response, origin);
    }
    if (path.startsWith(RESOURCE_METADATA_PATH))
      return sendResourceMetadata(path.slice(RESOURCE_METADATA_PATH.length), response);
    if (path === '/cli/bulkhead.mjs')
      return void response
        .writeHead(200, { 'content-type': 'text/javascript' })
        .end(await readFile(CLI_FILE));
    return pages(path, request, response, origin);
  }

  return guarded(settings, dispatch);
}
