import { once } from 'node:events';
import { createServer, type RequestListener, type ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, messageOf, StartupError } from '@/server/core/errors';
import { log } from '@/server/core/log';
import type { Settings } from '@/server/core/settings';
import type { Readiness } from '@/server/services/readiness';
import { sendJson } from './door';

const NO_STORE = { 'cache-control': 'no-store' };

/** Takes the port first, so that a taken one is told at once. Until `open`, requests wait and probes answer. */
export async function listen({ host, port, drain }: Settings) {
  let readiness: Readiness | undefined;
  let isStopping = false;
  let standIn: RequestListener | undefined;
  let open: (handler: RequestListener) => void = () => {};
  const handler = new Promise<RequestListener>((resolve) => {
    open = resolve;
  });
  const underWay = new Set<ServerResponse>();

  async function sendReadiness(response: ServerResponse) {
    const status = (!isStopping && (await readiness?.status())) || 'not ready';
    if (status === 'not ready') sendJson(response, 503, { status }, { ...NO_STORE, 'retry-after': '5' });
    else sendJson(response, 200, { status }, NO_STORE);
  }

  const server = createServer({ keepAliveTimeout: 65_000 }, async (request, response) => {
    if (isStopping) response.shouldKeepAlive = false;
    underWay.add(response.once('close', () => underWay.delete(response)));
    if (request.url === '/healthz') sendJson(response, 200, { status: 'alive' }, NO_STORE);
    else if (request.url === '/readyz') await sendReadiness(response);
    else (standIn ?? (await handler))(request, response);
  });
  await once(server.listen(port, host), 'listening').catch((error) => {
    if (codeOf(error) === 'EADDRINUSE')
      throw new StartupError(`Port ${port} on ${host} is taken. Set PORT to a free one.`);
    throw new StartupError(`Bad setting HOST or PORT: ${messageOf(error)}.`);
  });

  function cutOff() {
    if (readiness) log.warn({ count: underWay.size }, 'Requests did not finish in time, and were cut off');
    server.closeAllConnections();
  }

  return {
    /** Answers in place of the server until it opens. */
    standIn(meanwhile: RequestListener) {
      standIn = meanwhile;
    },

    open(ready: RequestListener, judge: Readiness) {
      standIn = undefined;
      open(ready);
      readiness = judge;
    },

    /**
     * Fails readiness, and serves on while a balancer notices. From now on each answer closes its connection, so
     * that no client sends a request down one just as we drop it.
     */
    async announceStop() {
      isStopping = true;
      for (const response of underWay) if (!response.headersSent) response.shouldKeepAlive = false;
      if (!readiness) return;
      log.info({ requestsUnderWay: underWay.size }, 'Stopping');
      await sleep(drain.delayMs);
    },

    /** Takes no new connection, and gives requests under way a while to finish. */
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      const idle = setInterval(() => server.closeIdleConnections(), 50);
      const deadline = setTimeout(cutOff, readiness ? drain.ms : 0);
      await closed;
      clearInterval(idle);
      clearTimeout(deadline);
    },
  };
}
