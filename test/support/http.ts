import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';

/** An HTTP server of the test's own, on loopback. */
export async function serve(handler, port = 0) {
  const server = createServer((request, response) =>
    Promise.resolve(handler(request, response)).catch(() => response.destroy()),
  );
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** Passes requests on to `target` and notes each. While `isDown`, it drops them. */
export async function spyOn(target) {
  const spy = { calls: [], isDown: false };
  const server = await serve((request, response) => {
    spy.calls.push(`${request.method} ${request.url}`);
    if (spy.isDown) return response.destroy();
    const onward = forward(
      target + request.url,
      { method: request.method, headers: request.headers },
      (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward.on('error', () => response.destroy()));
  });
  return Object.assign(spy, server);
}
