import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

/** Carries TCP to a loopback server. While it is cut, it breaks every connection, old or new. */
export async function startLink(target) {
  const sockets = new Set();
  let isCut = false;
  const server = createServer({ noDelay: true }, (socket) => {
    if (isCut) return socket.resetAndDestroy();
    sockets.add(socket);
    const onward = connect({ port: Number(new URL(target).port), host: '127.0.0.1', noDelay: true });
    pipeline(socket, onward, socket, () => sockets.delete(socket));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  function cut() {
    isCut = true;
    // Not a reset: one that meets a socket's shutdown fails, and Node then waits for that socket for ever.
    for (const socket of sockets) socket.destroy();
  }
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    cut,
    mend() {
      isCut = false;
    },
    close() {
      cut();
      server.close();
    },
  };
}
