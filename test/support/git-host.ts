import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { basename, dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';

/** Serves a repository over HTTPS on loopback, through git's own backend. `/moved` redirects to it. */
export async function startGitHost(repository, scratch, password) {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(scratch, name));
  const subject = ['-subj', '/CN=127.0.0.1', '-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync(
    'openssl',
    [
      'req',
      '-x509',
      '-newkey',
      'ec',
      '-pkeyopt',
      'ec_paramgen_curve:P-256',
      '-nodes',
      '-days',
      '2',
      '-keyout',
      key,
      '-out',
      cert,
      ...subject,
    ],
    { stdio: 'pipe' },
  );
  const paths = [];
  const server = createServer(
    { key: readFileSync(key), cert: readFileSync(cert) },
    async (request, response) => {
      const { pathname, search } = new URL(request.url, 'https://host');
      paths.push(pathname);
      if (pathname.startsWith('/moved'))
        return response
          .writeHead(301, { location: request.url.replace('moved', basename(repository)) })
          .end();
      if (request.headers.authorization !== `Basic ${btoa(`git:${password}`)}`)
        return response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
      const env = {
        PATH: process.env.PATH,
        GIT_PROJECT_ROOT: dirname(repository),
        GIT_HTTP_EXPORT_ALL: '1',
        GIT_PROTOCOL: request.headers['git-protocol'],
        PATH_INFO: pathname,
        QUERY_STRING: search.slice(1),
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers['content-type'],
      };
      const backend = spawn('git', ['http-backend'], { env });
      request.pipe(backend.stdin.on('error', () => {}));
      const output = await buffer(backend.stdout);
      const split = output.indexOf('\r\n\r\n');
      const { Status = '200', ...headers } = Object.fromEntries(
        String(output.subarray(0, split))
          .split('\r\n')
          .map((line) => line.split(': ')),
      );
      response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(split + 4));
    },
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${server.address().port}`;
  return {
    paths,
    url: `https://${host}/${basename(repository)}`,
    movedUrl: `https://${host}/moved`,
    settings: { BULKHEAD_GIT_HOSTS: host, GIT_SSL_CAINFO: cert },
    close: () => server.close().closeAllConnections(),
  };
}
