import * as fc from 'fast-check';
import { fuzz, resultOf } from '@/test/fuzz/harness';
import { byteSteps, mutateBytes, oneOf } from '@/test/fuzz/mutations';
import { acme, toolCall, world } from './world';

const URLS = [
  '/api/v1/repos/file?repo=repo&path=tide.ts&line=1',
  '/api/v1/documents/abc',
  '/api/trpc/search,me?batch=1&input={"0":{"query":"a"}}',
];
const HEADERS = [
  'authorization',
  'cookie',
  'content-type',
  'accept',
  'origin',
  'user-agent',
  'x-forwarded-for',
  'x-request-id',
  'trpc-accept',
  'mcp-protocol-version',
  'mcp-method',
];

fuzz(
  'paths, query strings and headers',
  world,
  {
    inputs: {
      url: oneOf([...URLS, '/mcp']),
      bytes: byteSteps,
      header: oneOf(HEADERS),
      value: fc.uint8Array({ min: 32, maxLength: 200 }),
    },
  },
  async ({ url, bytes, header, value }) => {
    const headers = { [header]: String.fromCharCode(...value.filter((byte) => byte !== 127)) };
    const [, prefix, rest] = /^(\/api\/\w+\/|\/mcp)(.*)/.exec(url);
    const answer = await (url === '/mcp'
      ? acme.send('POST', url, toolCall('search')({ query: 'ferry' }), headers)
      : acme.send(
          'GET',
          prefix + mutateBytes(rest, bytes).toString('latin1').replaceAll('..', ''),
          undefined,
          headers,
        ));
    for (const body of [answer.body].flat())
      resultOf({ ...answer, body, status: body.result ? 200 : answer.status });
    return answer.status;
  },
);
