import { mean } from 'es-toolkit';
import { SHARED_TENANT } from '@/server/core/access';
import { storedChunks } from './deployment';
import { pushPieces, untilIndexed } from './pieces';

/** Scores this close are one score: which of them comes tenth is chance. */
const TIE = 1e-6;

function cosine(one, other) {
  let sum = 0;
  for (let at = 0; at < one.length; at++) sum += one[at] * other[at];
  return sum;
}

/** The server's own vectors of the queries, had by pushing them as a tenant that nobody searches. */
export async function embedQueries(server, queries) {
  const agent = await server.tenant();
  await pushPieces(
    agent,
    queries.map((content) => ({ sourcePath: 'queries.txt', content })),
  );
  await untilIndexed(server);
  return (await storedChunks(server, agent.slug)).map(({ content, vector }) => ({ query: content, vector }));
}

/** For each finder, the share of the ten truly nearest chunks that it returns. */
export async function recallAt10(server, slug, queries, finders) {
  const chunks = [...(await storedChunks(server, slug)), ...(await storedChunks(server, SHARED_TENANT))];
  const shares = finders.map(() => []);
  for (const asked of queries) {
    const scores = new Map(chunks.map(({ id, vector }) => [id, cosine(vector, asked.vector)]));
    const tenth = Float64Array.from(scores.values()).sort().at(-10);
    for (const [at, find] of finders.entries())
      shares[at].push((await find(asked)).filter((id) => scores.get(id) >= tenth - TIE).length / 10);
  }
  return shares.map(mean);
}
