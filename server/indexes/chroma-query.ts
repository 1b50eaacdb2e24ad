import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import type { Where } from 'chromadb';

export interface ChromaAddress {
  host: string;
  port: number;
  ssl: boolean;
  headers: Record<string, string>;
  tenant: string;
  database: string;
}

export interface NearestQuery {
  queryEmbeddings: number[][];
  nResults: number;
  where: Where | undefined;
  include: ['distances'];
}

export interface Nearest {
  ids: string[][];
  distances: (number | null)[][];
}

/**
 * The one call that every search makes, over Node's own HTTP client: the library's `fetch` costs the main thread
 * more than twice as much. Undefined if it failed in any way.
 */
export async function postQuery(
  { host, port, ssl, headers, tenant, database }: ChromaAddress,
  collectionId: string,
  { queryEmbeddings, nResults, ...rest }: NearestQuery,
  signal: AbortSignal,
): Promise<Nearest | undefined> {
  const path = ['tenants', tenant, 'databases', database, 'collections', collectionId].map(
    encodeURIComponent,
  );
  const request = (ssl ? https : http)
    .request(`${ssl ? 'https' : 'http'}://${host}:${port}/api/v2/${path.join('/')}/query`, {
      method: 'POST',
      headers: { ...headers, 'content-type': 'application/json' },
      signal,
    })
    .on('error', () => {})
    .end(JSON.stringify({ query_embeddings: queryEmbeddings, n_results: nResults, ...rest }));
  try {
    const [response] = await once(request, 'response');
    const answer = (await json(response)) as Nearest;
    return response.statusCode === 200 ? answer : undefined;
  } catch {
    return undefined;
  }
}
