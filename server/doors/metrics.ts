import type { IncomingMessage, ServerResponse } from 'node:http';
import { noCredential } from '@/server/auth/authenticate';
import type { RequestOrigin } from '@/server/core/grant';
import { isSameSecret } from '@/server/core/ids';
import type { Services } from '@/server/services/services';
import { identify } from './identify';

function hasMetricsToken({ settings: { metricsToken } }: Services, { headers }: IncomingMessage) {
  const sent = /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
  return sent && metricsToken && isSameSecret(sent, metricsToken);
}

/** Outside the router, because the metrics token has to work while the database, and so every Grant, is away. */
export async function serveMetrics(
  services: Services,
  request: IncomingMessage,
  response: ServerResponse,
  origin: RequestOrigin,
) {
  response.setHeader('cache-control', 'no-store');
  if (!hasMetricsToken(services, request)) {
    const principal = await identify(services, request, origin);
    if (!principal) throw noCredential();
    await services.grants.forDeployment(principal, 'deployment:inspect', { request: origin, event: null });
  }
  const { contentType, text } = await services.scrape();
  response.writeHead(200, { 'content-type': contentType }).end(text);
}
