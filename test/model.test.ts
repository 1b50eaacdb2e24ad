import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { codesOf, LAYOUTS, ownServer } from './support/lifecycle';

const WORDS = ['anchor', 'bridge', 'candle', 'desert', 'engine', 'forest'];
const path = fc.constantFrom('a.md', 'b.txt', 'docs/c.md');
const word = fc.constantFrom(...WORDS);
const text = fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => `${words.join(' ')}\n`);
/** Agents 0 and 1 share a tenant that overwrites spoofs; agent 2 is in one that rejects them. */
const agent = fc.nat(2);
const place = {
  agent,
  repoSlug: fc.constantFrom('one', 'two'),
  visibility: fc.constantFrom('team', 'team', 'private'),
};

const step = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      ...place,
      do: fc.constant('push'),
      files: fc.dictionary(path, text, { maxKeys: 3 }),
      deleted: fc.uniqueArray(path, { maxLength: 1 }),
      manifest: fc.option(fc.uniqueArray(path), { freq: 2 }),
      spoof: fc.constantFrom(null, null, null, 'entry', 'envelope'),
    }),
  },
  { weight: 1, arbitrary: fc.record({ ...place, do: fc.constant('removeRepo') }) },
  {
    weight: 4,
    arbitrary: fc.record({
      agent,
      do: fc.constant('search'),
      word,
      mode: fc.constantFrom('keyword', 'vector', 'hybrid'),
    }),
  },
);

/** The whole of the model: a map from owner, repo and path to text. */
class Model {
  files = new Map();

  constructor(agents) {
    this.agents = agents;
  }

  prefix({ agent, visibility, repoSlug }) {
    return `${this.agents[agent].slug}|${visibility === 'private' ? agent : 'team'}|${repoSlug}|`;
  }

  drop(prefix, isDoomed) {
    for (const key of this.files.keys())
      if (key.startsWith(prefix) && isDoomed(key.slice(prefix.length))) this.files.delete(key);
  }

  visibleTo(agent) {
    return [...this.files].flatMap(([key, content]) => {
      const [tenantId, owner, repoSlug, sourcePath] = key.split('|');
      const visibility = owner === 'team' ? 'team' : 'private';
      const isReadable = tenantId === this.agents[agent].slug && ['team', String(agent)].includes(owner);
      return isReadable ? [{ tenantId, visibility, repoSlug, sourcePath, content }] : [];
    });
  }
}

// A search gives a private copy and the team's identical one, which share an ID, as one hit.
const asHits = (rows) =>
  [...new Set(rows.map((row) => `${row.tenantId} ${row.repoSlug} ${row.sourcePath} ${row.content}`))].sort();
const asCopies = (rows) => rows.map((row) => `${row.visibility} ${asHits([row])}`).sort();

const STEPS = {
  async push(model, caller, step) {
    const claim = { tenantId: model.agents[step.agent === 2 ? 0 : 2].slug };
    const files = Object.entries(step.files).map(([sourcePath, content]) => ({
      sourcePath,
      content,
      ...(step.spoof === 'entry' && claim),
    }));
    const { errors, tenantId } = await caller.trpc.ingest.mutate({
      repoSlug: step.repoSlug,
      visibility: step.visibility,
      files,
      deleted: step.deleted.map((sourcePath) => ({ sourcePath })),
      manifestSnapshot: step.manifest && { pathsAfterPush: step.manifest },
      ...(step.spoof === 'envelope' && claim),
    });
    const isRejected = step.spoof === 'entry' && step.agent === 2 && files.length > 0;
    const expected =
      step.spoof === 'envelope'
        ? ['KB_INGEST_TENANT_MISMATCH']
        : isRejected
          ? ['KB_TENANT_SPOOF_REJECTED']
          : [];
    expect([tenantId, codesOf(errors)]).toEqual([caller.slug, expected]);
    if (expected.length > 0) return;
    model.drop(
      model.prefix(step),
      (path) => step.deleted.includes(path) || step.manifest?.includes(path) === false,
    );
    for (const { sourcePath, content } of files) model.files.set(model.prefix(step) + sourcePath, content);
  },

  async removeRepo(model, caller, step) {
    const { repoSlug: repo, visibility } = step;
    await caller.trpc.repos.remove
      .mutate({ repo, confirm: repo, visibility })
      .catch((error) => expect(error.message).toBe(`No such ${visibility} repo.`));
    model.drop(model.prefix(step), () => true);
  },

  async search(model, caller, { agent, word, mode }) {
    const expected = model
      .visibleTo(agent)
      .filter(({ content }) => mode !== 'keyword' || content.includes(word));
    expect(asHits(await caller.search(word, { mode, limit: 50 }))).toEqual(asHits(expected));
  },
};

describe.each(LAYOUTS)('in the %s layout', (layout) => {
  test('random pushes, edits, deletes, spoofs and searches agree with a map', async () => {
    const server = await ownServer({ BULKHEAD_INDEX_LAYOUT: layout });
    const property = fc.property(fc.array(step, { minLength: 25, maxLength: 40 }), async (steps) => {
      const first = await server.tenant();
      const model = new Model([
        first,
        await server.agent(first.slug),
        await server.tenant({ spoofMode: 'reject' }),
      ]);
      for (const step of steps) await STEPS[step.do](model, model.agents[step.agent], step);
      for (const [agent, caller] of model.agents.entries()) {
        const { documents } = await caller.trpc.documents.list.query({});
        expect(asCopies(documents.map(({ metadata }) => metadata))).toEqual(asCopies(model.visibleTo(agent)));
        expect(await server.operator.trpc.indexing.check.query({ tenant: caller.slug })).toMatchObject({
          falseStamps: 0,
          missing: 0,
        });
      }
    });
    await fc.assert(property, {
      seed: 7101,
      numRuns: Number(process.env.MODEL_RUNS ?? 6),
      endOnFailure: true,
    });
  });
});
