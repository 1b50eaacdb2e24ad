import { createHash } from 'node:crypto';
import { json } from 'node:stream/consumers';
import { serve } from './http';

/** Texts that share words get near vectors. */
function vectorOf(text, width) {
  const vector = new Array(width).fill(0.001);
  for (const word of text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []) {
    const digest = createHash('md5').update(word).digest();
    for (const at of [0, 4, 8]) vector[digest.readUInt16BE(at) % width] += digest[at + 2] % 2 ? 1 : -1;
  }
  return vector;
}

/** Stands in for a paid embedding service, in OpenAI's protocol and Ollama's. Set `fault` to inject failures. */
export async function startMockEmbedder() {
  const mock = {
    width: 384,
    /** The body of each request that it answered with vectors. */
    requests: [],
    /** Returns a status to fail with, or nothing. It may wait first. */
    fault: (_input) => undefined,
    inputs: () => mock.requests.flatMap(({ input }) => input),
  };
  const { url, close } = await serve(async (request, response) => {
    const body = await json(request);
    const status = await mock.fault(body.input);
    if (status) return response.writeHead(status).end('{}');
    mock.requests.push({ ...body, path: request.url });
    const vectors = body.input.map((text) => vectorOf(text, mock.width));
    // Out of order, as the protocol allows.
    const data = vectors.map((embedding, index) => ({ index, embedding })).reverse();
    response.end(JSON.stringify(request.url === '/api/embed' ? { embeddings: vectors } : { data }));
  });
  const settings = {
    BULKHEAD_EMBED_PROVIDER: 'openai',
    BULKHEAD_EMBED_URL: url,
    BULKHEAD_EMBED_MODEL: 'mock',
  };
  return Object.assign(mock, { settings, close });
}
