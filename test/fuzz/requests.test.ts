import { readdirSync, readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { z } from 'zod';
import { TOKEN_SCOPES } from '@/server/core/access';
import { operations } from '@/server/routers/root';
import { contentOf, ended, record, untilIndexed } from '@/test/support/lifecycle';
import { approved, newKey, parserPackage, pushTo } from '@/test/support/parsers';
import { expectCause, fuzz, fuzzedServer, readEverything, resultOf } from './harness';
import {
  anyText,
  byteSteps,
  jsonSteps,
  mutateBytes,
  mutated,
  mutateJson,
  mutation,
  oneOf,
} from './mutations';

const world = fuzzedServer();
const EARLIER = { 'earlier.md': 'Stored before.\n' };
let acme;
beforeAll(async () => {
  await world.server.tenant({ slug: 'acme' });
  await world.server.tenant({ slug: 'spare' });
  acme = await world.server.agent('acme', { scopes: TOKEN_SCOPES });
  await acme.push(EARLIER, { repoSlug: 'earlier' });
});

const asIs = (input) => input;
const toolCall = (name) => (input) => ({
  jsonrpc: '2.0',
  id: 1,
  method: 'tools/call',
  params: { name, arguments: input },
});

/** Sends a changed input to an operation, through one of its doors. */
async function send(path, door, input, change) {
  const { route, tool } = operations.find((operation) => operation.path === path);
  const [url, wrap] = {
    REST: [`/api/v1${route.split(' ')[1]}`, asIs],
    tRPC: [`/api/trpc/${path}`, asIs],
    MCP: ['/mcp', toolCall(tool.name)],
  }[door];
  const answer = await acme.send(
    'POST',
    url,
    mutated(input, change, (sent) => JSON.stringify(wrap(sent))),
  );
  return resultOf(answer);
}
const door = oneOf(['REST', 'MCP', 'tRPC']);

function outcomeOfPush(report) {
  for (const { message } of report?.errors ?? []) expectCause(message);
  return report?.errors ? (report.errors[0]?.code ?? 'stored') : 'refused';
}

const EXAMPLES = new URL('../fixtures/compat/', import.meta.url);
const ENVELOPES = [
  ...readdirSync(EXAMPLES)
    .filter((name) => name.endsWith('.json'))
    .map((name) => JSON.parse(readFileSync(new URL(name, EXAMPLES), 'utf8'))),
  {
    repoSlug: 'repo',
    branch: 'main',
    baseRevision: 'a1',
    headRevision: 'b2',
    originAgentIdentity: 'someone',
    files: [
      {
        sourcePath: 'tide.ts',
        content: 'export class Tide extends Wave {\n  height() {}\n}\n',
        line_start: 3,
      },
      { sourcePath: 'notes.txt', content: 'RmVycmllcy4=', encoding: 'base64' },
      record('acme', {
        content: 'Ebb.',
        className: 'Ebb',
        extends: 'Tide',
        line_end: 2,
        customMeta: { a: ['b'] },
      }),
    ],
    deleted: [{ sourcePath: 'old.md', repoSlug: 'repo' }],
    skipped: [{ sourcePath: 'logo.png', reason: 'it is binary' }],
  },
].map((envelope) => ({ ...envelope, waitMs: 0 }));

fuzz(
  'envelopes',
  world,
  { share: 2, inputs: { door, example: oneOf([...ENVELOPES.keys(), ENVELOPES.length - 1]), mutation } },
  async ({ door, example, mutation }) => {
    const report = await send('ingest', door, ENVELOPES[example], mutation);
    if (report?.pushId)
      expect(resultOf(await acme.rest('GET', `/pushes/${report.pushId}`)).errors).toEqual(report.errors);
    return outcomeOfPush(report);
  },
);

const claims = { sessionId: 'session', visibility: 'team', tenantId: 'acme', originAgentIdentity: 'someone' };
const MEMORIES = {
  'memories.add': {
    prompt: 'When?',
    thought: 'Look.',
    response: 'At 9.',
    agent: 'a',
    model: 'm',
    amountToolCalls: 1,
    toolsUsed: ['search'],
    ...claims,
  },
  'summaries.save': {
    title: 'Ferries',
    summary: 'At 9.',
    category: 'analysis',
    quality: 80,
    technologies: ['md'],
    ...claims,
  },
  'memories.search': { query: 'ferry', nResults: 3, sessionId: 'session' },
};

fuzz(
  'memories',
  world,
  { inputs: { door, path: oneOf(Object.keys(MEMORIES)), mutation } },
  async ({ door, path, mutation }) => {
    const result = await send(path, door, MEMORIES[path], mutation);
    if (path === 'memories.add' && result?.id) {
      const { memories } = await acme.trpc.memories.ofSession.query({
        sessionId: result.sessionId,
        limit: 1000,
        offset: (await countIn(result.sessionId)) - 1,
      });
      expect(memories.map(({ id }) => id)).toEqual([result.id]);
    }
    return result ? 'taken' : 'refused';
  },
);

async function countIn(sessionId) {
  return (await acme.trpc.memories.ofSession.query({ sessionId, limit: 1 })).total;
}

const publisher = newKey();
let submitter;
let submissions = 0;

/** A tenant may submit only so many in a day. */
async function nextSubmitter() {
  if (submissions++ % 40 > 0) return submitter;
  submitter = await world.server.tenant();
  await world.server.operator.trpc.publisherKeys.trust.mutate({
    name: 'Publisher',
    publicKey: publisher.publicKey,
    tenants: [submitter.slug],
  });
  return submitter;
}

const MANIFEST = {
  id: 'lines',
  version: '1.0.0',
  description: 'By line.',
  patterns: ['*.log', 'a/**/*.{b,c}'],
};

const PACKAGE_CHANGES = {
  // Signed after the change, so that the signature lets it run.
  manifest: (offered, { mutation }) =>
    JSON.stringify(publisher.sign({ ...offered, manifest: String(mutated(MANIFEST, mutation)) })),
  source: (offered, { bytes }) =>
    JSON.stringify(publisher.sign({ ...offered, source: String(mutateBytes(offered.source, bytes)) })),
  whole: (offered, { mutation }) => mutated(publisher.sign(offered), mutation),
};

fuzz(
  'parser packages',
  world,
  { share: 0.6, inputs: { part: oneOf(Object.keys(PACKAGE_CHANGES)), mutation, bytes: byteSteps } },
  async ({ part, ...changes }) => {
    const tenant = await nextSubmitter();
    const body = PACKAGE_CHANGES[part](parserPackage({ version: `1.0.${submissions}` }), changes);
    const parser = resultOf(await tenant.rest('POST', `/tenants/${tenant.slug}/parsers`, body));
    if (!parser) return 'refused';
    for (const view of ['', '/dry-run'])
      expect(resultOf(await world.server.operator.rest('GET', `/parsers/${parser.id}${view}`))).toBeDefined();
    return outcomeOfPush(await tenant.push({ 'a.log': `Line ${submissions}.\n` }, { waitMs: 0 }));
  },
);

const PIECES = [
  {
    content: 'Ebb.',
    name: 'ebb',
    kind: 'line',
    line_start: 1,
    line_end: 1,
    className: 'Ebb',
    extends: 'Tide',
    customMeta: { a: 'b' },
  },
];
const ECHO = `export default function parse({ content }) {
  const sent = JSON.parse(content);
  if (typeof sent === 'string') throw sent;
  return sent;
}`;
beforeAll(() => approved(world.server, acme, parserPackage({ id: 'echo', patterns: [], source: ECHO })));

fuzz(
  'what a parser returns or throws',
  world,
  { share: 0.6, inputs: { json: jsonSteps, thrown: fc.option(anyText, { freq: 2 }) } },
  async ({ json, thrown }) => {
    // The good file ends the run of failures that would pause the parser.
    const files = {
      'good.txt': JSON.stringify([{ content: JSON.stringify(json).slice(0, 99) }]),
      'a.txt': JSON.stringify(thrown ?? mutateJson(PIECES, json)),
    };
    return outcomeOfPush(await pushTo(acme, 'echo', files));
  },
);

/** These make the server contact an address, so they get no generated input. The others would stop the tenant or run for long. */
const LEFT_OUT = /^(remotes|webhooks|embedding|backups|imports)\.|^restores\.(start|undo)|^indexing\.rebuild/;

const shapeOf = ({ procedure }) => Object.assign({}, ...procedure._def.inputs.map((input) => input.shape));
const OPERATIONS = operations.filter(
  (operation) => !LEFT_OUT.test(operation.path) && Object.keys(shapeOf(operation)).length > 0,
);

/** A value of a JSON schema's type. */
function sampleOf(schema) {
  if (schema.anyOf) return sampleOf(schema.anyOf[0]);
  if (schema.default || schema.enum)
    return schema.default?.length === 0 ? [sampleOf(schema.items)] : (schema.default ?? schema.enum[0]);
  if (schema.type === 'array') return [sampleOf(schema.items)];
  if (schema.type === 'object')
    return Object.fromEntries(
      Object.entries(schema.properties).map(([name, field]) => [name, sampleOf(field)]),
    );
  if (schema.format === 'date-time') return '2100-01-01T00:00:00Z';
  return ['integer', 'number'].includes(schema.type) ? 1 : 'sample';
}

function inputFor(operation) {
  const sample = sampleOf(z.toJSONSchema(z.object(shapeOf(operation)), { io: 'input' }));
  const tenant = operation.permission.startsWith('deployment:') ? 'spare' : 'acme';
  const known = {
    tenant,
    repo: 'repo',
    path: 'tide.ts',
    cursor: '4102444800000~a~1',
    scope: undefined,
    waitMs: 0,
  };
  return Object.fromEntries(
    Object.entries(sample).map(([name, value]) => [name, name in known ? known[name] : value]),
  );
}

const inUrl = (value) =>
  encodeURIComponent(
    (typeof value === 'string' ? value : (JSON.stringify(value) ?? '')).slice(0, 1100).toWellFormed(),
  );

function overRest(caller, { route }, input) {
  const [method, template] = route.split(' ');
  const path = template.replace(/{(\w+)}/g, (_, name) => inUrl(input[name]).replace(/^\.*$/, 'x'));
  if (method !== 'GET' && method !== 'DELETE') return caller.rest(method, path, input);
  const query = Object.entries(input)
    .map((pair) => pair.map(inUrl).join('='))
    .join('&');
  return caller.rest(method, `${path}?${query}`.slice(0, 15_000));
}

fuzz(
  'the fields of every other operation',
  world,
  {
    share: 8,
    inputs: { path: oneOf(OPERATIONS.map(({ path }) => path)), isRest: fc.boolean(), json: jsonSteps },
  },
  async ({ path, isRest, json }) => {
    const operation = OPERATIONS.find((operation) => operation.path === path);
    const caller = /^(deployment:|account)/.test(operation.permission) ? world.server.operator : acme;
    const input = mutateJson(inputFor(operation), json);
    // A borrowed value must not aim an operator at the shared tenant.
    if (input.tenant === 'neo-shared') input.tenant = 'spare';
    const answer = await (isRest
      ? overRest(caller, operation, input)
      : caller.send('POST', `/api/trpc/${path}`, input));
    resultOf(answer);
    return answer.status;
  },
);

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

test('all that was taken is indexed, can be read, and comes back from a backup', { timeout: 0 }, async () => {
  const { server } = world;
  await untilIndexed(acme);
  await readEverything(world, 'acme');
  expect(await contentOf(acme, 'earlier')).toEqual(EARLIER);
  const drill = () => ended(server, server.operator.trpc.backups.drill.mutate());
  expect(await drill()).toMatchObject({ status: 'succeeded', error: null });
  await server.operator.trpc.backups.create.mutate();
  expect(await drill()).toMatchObject({ status: 'succeeded', error: null });
});
