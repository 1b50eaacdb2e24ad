import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { readSettings } from '@/server/core/settings';
import { serve } from '@/test/support/http';
import { remoteEmbedder } from './remote';

/** `fault` gives the status and headers to fail with, or nothing. */
async function embedderWith(fault) {
  const { url, close } = await serve(async (request, response) => {
    const { input } = await json(request);
    const failure = fault(input);
    if (failure) return response.writeHead(...failure).end('{}');
    response.end(JSON.stringify({ data: input.map((_, index) => ({ index, embedding: [1] })) }));
  });
  onTestFinished(close);
  const { embedder } = readSettings({ BULKHEAD_EMBED_MODEL: 'mock', BULKHEAD_EMBED_URL: url });
  return remoteEmbedder('openai', embedder);
}

test('a passing 500 is tried again', async () => {
  const faults = [[500]];
  expect(await (await embedderWith(() => faults.pop())).embed(['text'])).toHaveLength(1);
});

test('a lasting 500 is an outage, unless another text gets through', async () => {
  const [down, choosy] = [
    await embedderWith(() => [500]),
    await embedderWith(([text]) => text === 'bad' && [500]),
  ];
  const failures = await Promise.all(
    [down, choosy].map((embedder) => embedder.embed(['bad']).catch((error) => error)),
  );
  expect(failures).toMatchObject([{ kind: 'outage' }, { kind: 'input' }]);
  expect([down.fault(), choosy.fault()]).toEqual(['The embedder answered 500.', null]);
});

test('a wait that is given in milliseconds is kept', async () => {
  let opensAt;
  const embedder = await embedderWith(() => {
    opensAt ??= Date.now() + 1200;
    return Date.now() < opensAt && [429, { 'retry-after-ms': '1250' }];
  });
  expect(await embedder.embed(['text'])).toHaveLength(1);
});
