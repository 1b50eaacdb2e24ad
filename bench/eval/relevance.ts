import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { chunk, meanBy, medianBy, partition, uniq } from 'es-toolkit';
import { SHARED_TENANT } from '@/server/core/access';
import { sha256 } from '@/server/core/ids';
import { LIMITS } from '@/server/core/limits';
import { readBeir } from './beir';
import { ask, inHome, untilEmbedded } from './home';
import { CUTOFF, judge } from './metrics';

const FILES_PER_PUSH = 1000;

/** Paths are searched too, so a document's ID must not show in its path. */
const pathOf = (id: string) => `${sha256(id).slice(0, 16)}.txt`;

async function load(agent, documents: [string, string][]) {
  const files = documents.map(([id, content]) => ({ sourcePath: pathOf(id), content }));
  const manifestSnapshot = { pathsAfterPush: files.map(({ sourcePath }) => sourcePath) };
  for (const part of [...chunk(files, FILES_PER_PUSH).map((files) => ({ files })), { manifestSnapshot }]) {
    const { errors } = await agent.push({}, { ...part, waitMs: 0 });
    if (errors[0]) throw new Error(errors[0].message);
  }
  await untilEmbedded(agent);
}

async function measure(agent, { documents, queries }: ReturnType<typeof readBeir>, mode: string) {
  const ids = new Map([...documents.keys()].map((id) => [pathOf(id), id]));
  const answers = [];
  for (const { text, gains } of queries) {
    const startedAt = performance.now();
    // More than the cutoff, because a long document has several chunks.
    const results = await ask(agent, {
      query: text.slice(0, LIMITS.queryCharacters),
      mode,
      limit: 2 * CUTOFF,
    });
    const ranking = uniq<string>(results.map(({ sourcePath }) => ids.get(sourcePath)));
    answers.push({ ...judge(ranking, gains), ms: performance.now() - startedAt });
  }
  return {
    ndcg: meanBy(answers, ({ ndcg }) => ndcg),
    mrr: meanBy(answers, ({ reciprocalRank }) => reciprocalRank),
    medianMs: medianBy(answers, ({ ms }) => ms),
  };
}

/** Each mode with the corpus in one scope, then hybrid with every second document in the shared scope. */
export async function measureRelevance(folder: string, settings) {
  const set = readBeir(folder);
  const [whole, split] = ['whole', 'split'].map((name) => join(settings.BULKHEAD_HOME, name));
  const modes = {};
  await inHome({ ...settings, BULKHEAD_HOME: whole }, async (agent) => {
    await load(agent, [...set.documents]);
    for (const mode of ['keyword', 'vector', 'hybrid']) modes[mode] = await measure(agent, set, mode);
  });
  // The copy brings the vectors of the half that stays.
  if (!existsSync(split)) cpSync(whole, split, { recursive: true });
  await inHome({ ...settings, BULKHEAD_HOME: split }, async (agent, server) => {
    const [own, shared] = partition([...set.documents], (_, at) => at % 2 === 0);
    await load(agent, own);
    await load(await server.agent(SHARED_TENANT), shared);
    modes['hybrid, split'] = await measure(agent, set, 'hybrid');
  });
  return { documents: set.documents.size, queries: set.queries.length, modes };
}
