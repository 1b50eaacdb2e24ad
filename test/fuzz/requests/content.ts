import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { operations } from '@/server/routers/root';
import { fuzz, resultOf } from '@/test/fuzz/harness';
import { mutated, mutation, oneOf } from '@/test/fuzz/mutations';
import { record } from '@/test/support/lifecycle';
import { acme, outcomeOfPush, toolCall, world } from './world';

const asIs = (input) => input;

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

const EXAMPLES = new URL('../../fixtures/compat/', import.meta.url);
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
