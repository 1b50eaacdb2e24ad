import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/** Stands between the server and a service that the test started, and can cut or stall what passes. */
export async function valveTo(targetUrl) {
  const target = new URL(targetUrl);
  const sockets = new Set();
  let state = 'open';

  const server = createServer((client) => {
    if (state === 'cut') return client.resetAndDestroy();
    const onward = connect(Number(target.port), target.hostname);
    for (const [from, to] of [
      [client, onward],
      [onward, client],
    ]) {
      sockets.add(from);
      from.on('data', (bytes) => state === 'open' && to.write(bytes));
      from.on('error', () => {}).on('close', () => sockets.delete(from) && to.end());
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  function become(next) {
    // What was swallowed cannot be delivered later.
    if (next === 'cut' || state === 'stalled') for (const socket of sockets) socket.destroy();
    state = next;
  }
  onTestFinished(() => {
    become('cut');
    server.close();
  });
  return {
    url: targetUrl.replace(`:${target.port}`, `:${server.address().port}`),
    cut: () => become('cut'),
    stall: () => become('stalled'),
    open: () => become('open'),
  };
}
