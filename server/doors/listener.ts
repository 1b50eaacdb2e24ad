import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { codeOf, messageOf, StartupError } from '@/server/core/errors';
import type { Settings } from '@/server/core/settings';
import { sendJson } from './door';

const DRAIN_MS = 10_000;

/** Takes the port first, so that a taken one is told at once. Until `open`, requests wait and probes answer. */
export async function listen({ host, port }: Settings) {
  let isReady = false;
  let standIn: RequestListener | undefined;
  let open: (handler: RequestListener) => void = () => {};
  const handler = new Promise<RequestListener>((resolve) => {
    open = resolve;
  });

  const server = createServer({ keepAliveTimeout: 65_000 }, async (request, response) => {
    if (request.url === '/healthz') sendJson(response, 200, { status: 'alive' });
    else if (request.url === '/readyz')
      sendJson(response, isReady ? 200 : 503, { status: isReady ? 'ready' : 'not ready' });
    else (standIn ?? (await handler))(request, response);
  });
  await once(server.listen(port, host), 'listening').catch((error) => {
    if (codeOf(error) === 'EADDRINUSE')
      throw new StartupError(`Port ${port} on ${host} is taken. Set PORT to a free one.`);
    throw new StartupError(`Bad setting HOST or PORT: ${messageOf(error)}.`);
  });

  return {
    /** Answers in place of the server until it opens. */
    standIn(meanwhile: RequestListener) {
      standIn = meanwhile;
    },

    open(ready: RequestListener) {
      standIn = undefined;
      open(ready);
      isReady = true;
    },

    /** Takes no new connection, and gives requests under way a while to finish. */
    async close() {
      const patience = isReady ? DRAIN_MS : 0;
      isReady = false;
      const closed = new Promise((resolve) => server.close(resolve));
      const idle = setInterval(() => server.closeIdleConnections(), 50);
      const deadline = setTimeout(() => server.closeAllConnections(), patience);
      await closed;
      clearInterval(idle);
      clearTimeout(deadline);
    },
  };
}
