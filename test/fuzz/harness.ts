import { rmSync } from 'node:fs';
import * as fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startMockEmbedder } from '@/test/support/embedder';
import { contentOf } from '@/test/support/lifecycle';
import { scratchFolder, TestServer } from '@/test/support/server';

const RUNS = Number(process.env.FUZZ_RUNS ?? 100);
const SEED = Number(process.env.FUZZ_SEED ?? 1);
/** An input that is not answered by then counts as a hang. */
const PATIENCE_MS = 60_000;

const KEPT = { files: { 'kept.md': 'The harbour opens at dawn.\n' }, memory: 'The key is under the mat.' };

/** A server for a file's tests, with a tenant whose content no input may touch. Tenants are many, so they share a collection. */
export function fuzzedServer(settingsOf = () => ({})) {
  const world = { target: scratchFolder() };
  beforeAll(async () => {
    world.embedder = await startMockEmbedder();
    world.server = await TestServer.start({
      BULKHEAD_LOG_ERROR_TEXT: 'on',
      ...world.embedder.settings,
      BULKHEAD_BACKUP_URL: world.target,
      BULKHEAD_INDEX_LAYOUT: 'shared',
      ...(await settingsOf()),
    });
    world.bystander = await world.server.tenant();
    await world.bystander.push(KEPT.files);
    await world.bystander.remember(KEPT.memory);
  });
  afterAll(async () => {
    await world.server?.dispose();
    world.embedder?.close();
    rmSync(world.target, { recursive: true, force: true });
  });
  return world;
}

const loggedFailures = (output) =>
  output.split('\n').filter((line) => /"level":(50|60|"error"|"fatal")/.test(line));

export async function expectUnharmed({ bystander }) {
  expect(await contentOf(bystander)).toEqual(KEPT.files);
  expect(await bystander.remembered()).toEqual([KEPT.memory]);
}

/**
 * Tries `share` times FUZZ_RUNS inputs. `attempt` gives a word for how each ended, and at least two words have to
 * occur: inputs that are all refused alike would show nothing of what lies behind that refusal.
 */
export function fuzz(name, world, { share = 1, inputs }, attempt) {
  test(name, { timeout: 0 }, async ({ annotate }) => {
    const outcomes = {};
    const property = fc.property(fc.record(inputs), async (input) => {
      const logged = world.server.output.length;
      const outcome = await attempt(input).finally(() =>
        expect(loggedFailures(world.server.output.slice(logged))).toEqual([]),
      );
      outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    });
    // The server keeps what each input did, so a failure could not be shrunk faithfully.
    await fc.assert(property, {
      numRuns: Math.ceil(RUNS * share),
      seed: SEED,
      plugins: [fc.timeout(PATIENCE_MS)],
      endOnFailure: true,
    });
    await annotate(JSON.stringify(outcomes));
    expect(Object.keys(outcomes).length).toBeGreaterThan(1);
    await expectUnharmed(world);
  });
}

/** Words that would show an error of ours, or of a library, passed on in place of a cause. */
const NO_CAUSE = /server failed|prisma|is not a function|is not iterable|Cannot (read|convert)|call stack/i;

export function expectCause(message) {
  expect(message).toMatch(/\w+ \w+/);
  expect(message).not.toMatch(NO_CAUSE);
}

/** Checks an answer from any door, and gives the operation's result if it has one. */
export function resultOf({ status, text, body }) {
  expect(status, text).toBeLessThan(500);
  if (status >= 400 || body.error) return expectCause(body.message ?? body.error.message);
  if (body.result?.isError) return expectCause(body.result.content[0].text);
  return body.result?.structuredContent ?? body.result?.data ?? body;
}

/** Reads all that a tenant holds, in every way: what was stored must not break whoever reads it. */
export async function readEverything({ server }, slug) {
  const reader = await server.agent(slug, { scopes: ['kb:read', 'memory:read', 'admin'] });
  const get = async (route) => resultOf(await reader.rest('GET', route));
  for (const route of ['/documents?limit=1000', '/repos', '/pushes', '/indexing', '/summaries?limit=1000'])
    await get(route);
  for (const list of ['usage', 'tokens', 'members', 'agents', 'audit', 'spoofs', 'parsers'])
    await get(`/tenants/${slug}/${list}`);
  for (const { sessionId } of (await get('/memory-sessions?limit=200'))?.items ?? [])
    await get(`/memories?${new URLSearchParams({ sessionId, limit: 1000 })}`);
  resultOf(await reader.rest('POST', '/search', { query: 'ferry' }));
}
