import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { folderWith } from './folders';

/** Chroma Cloud's defaults. */
const QUOTAS = {
  records: 300,
  results: 300,
  predicates: 8,
  keys: 32,
  keyBytes: 36,
  valueBytes: 8182,
  idBytes: 128,
  atOnce: 10,
};

/** As Chroma counts them: each value of a list is one. */
function predicatesIn(where) {
  if (!where) return 0;
  const [[key, condition]] = Object.entries(where);
  if (key === '$and' || key === '$or') return condition.reduce((sum, part) => sum + predicatesIn(part), 0);
  return condition.$in?.length ?? 1;
}

function quotaBrokenBy(action, { ids, metadatas, where, n_results, limit, name }) {
  const over = (values, bytes) => values.some((value) => Buffer.byteLength(String(value)) > bytes);
  const broken = {
    records: ids?.length > QUOTAS.records,
    results: (action === 'get' ? (limit ?? Infinity) : n_results) > QUOTAS.results,
    predicates: predicatesIn(where) > QUOTAS.predicates,
    ids: over([...(ids ?? []), name], QUOTAS.idBytes),
    metadata: metadatas?.some(
      (metadata) =>
        Object.keys(metadata).length > QUOTAS.keys ||
        over(Object.keys(metadata), QUOTAS.keyBytes) ||
        over(Object.values(metadata), QUOTAS.valueBytes),
    ),
  };
  return Object.keys(broken).find((quota) => broken[quota]);
}

function selfSigned() {
  const folder = folderWith({});
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const options = '-x509 -newkey rsa:2048 -nodes -subj /CN=gateway -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', ['req', ...options.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  return { certFile: cert, key: readFileSync(key), cert: readFileSync(cert) };
}

/** Puts a real Chroma behind what a hosted one has in front: TLS, a token and quotas. */
export async function startGateway(chromaUrl, token) {
  const gateway = { paths: [], broken: [], delayMs: 0, mostAtOnce: 0, turnedAway: 0, atOnce: QUOTAS.atOnce };
  const underWay = new Map();

  async function answer(request) {
    const { method, url, headers } = request;
    const body = await text(request);
    if (headers['x-chroma-token'] !== token && headers.authorization !== `Bearer ${token}`)
      return [401, '{}'];
    gateway.paths.push(url);
    const [, collection, action] = /\/collections\/([^/]+)\/(\w+)$/.exec(url) ?? [];
    const quota = quotaBrokenBy(action, JSON.parse(body || '{}'));
    if (quota) {
      gateway.broken.push(quota);
      return [422, JSON.stringify({ message: `Quota exceeded: ${quota}` })];
    }
    const lane = `${collection} ${['query', 'get'].includes(action)}`;
    const calls = (underWay.get(lane) ?? 0) + 1;
    if (collection && calls > gateway.atOnce) {
      gateway.turnedAway += 1;
      return [429, '{}'];
    }
    underWay.set(lane, calls);
    if (collection) gateway.mostAtOnce = Math.max(gateway.mostAtOnce, calls);
    try {
      await sleep(gateway.delayMs);
      const onward = await fetch(chromaUrl + url, {
        method,
        headers: { 'content-type': 'application/json' },
        body: body || undefined,
      });
      return [onward.status, await onward.text()];
    } finally {
      underWay.set(lane, underWay.get(lane) - 1);
    }
  }

  const { certFile, ...tls } = selfSigned();
  const server = createServer(tls, async (request, response) => {
    const [status, body] = await answer(request).catch(() => [502, '{}']);
    response.writeHead(status, { 'content-type': 'application/json' }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const settings = {
    CHROMA_URL: `https://127.0.0.1:${server.address().port}`,
    CHROMA_TOKEN: token,
    NODE_EXTRA_CA_CERTS: certFile,
  };
  return Object.assign(gateway, { settings });
}
