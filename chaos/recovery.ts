import { push, search } from './files';
import { remember } from './memories';
import { eventually } from './patience';

export const BUCKET = { Bucket: 'backups' };
export const journalOf = async ({ s3 }, slug) =>
  (await s3.client.listObjectsV2({ ...BUCKET, Prefix: `bulkhead/journal/${slug}/` })).Contents ?? [];

export async function isShipped(run, { author, text }) {
  const newest = (await journalOf(run, author.tenant.slug)).slice(-3);
  return (await Promise.all(newest.map(({ Key }) => run.s3.text(Key)))).join('').includes(text);
}

/**
 * Watches as a monitor would, asking again at once. Gives the seconds until every replica stores and searches
 * (`serving`), until search uses vectors and the journal reaches S3 too (`whole`), and, if the round waits for it,
 * until a new file is found by vector (`indexing`). Gives nothing if one of these never comes.
 */
export async function awaitRecovery(run, { names, awaitsIndexing }) {
  const { deployment, probe, probeRandom: random, patience, verdict } = run;
  const startedAt = performance.now();
  const seconds = () => (performance.now() - startedAt) / 1000;
  const onEach = async (isTrue) =>
    (
      await Promise.all(
        deployment.nodes.map((node, at) =>
          eventually(
            () => isTrue({ random, node, retries: false }, probe.files[at]),
            patience.recoveryMs,
            200,
          ),
        ),
      )
    ).every(Boolean);
  const came = (holds, what) =>
    verdict.check('recovery', holds, () => `After ${names.join(' and ')}, ${what}`);

  let memory;
  const serves = await onEach(async (as, file) => {
    if (!(await as.node.isReady())) return false;
    const saved = await remember(run, as, probe, 'private');
    memory = saved ?? memory;
    return (
      saved &&
      (await push(run, as, probe, { replaced: [file] })) &&
      search(run, as, probe, { mode: 'keyword' })
    );
  });
  if (!came(serves, 'requests kept failing')) return undefined;
  const serving = seconds();

  const searchesWithout = (complaint) =>
    onEach(async (as, { path }) => {
      const answer = await search(run, as, probe, { mode: 'vector', findsAll: true, path });
      return answer && !complaint.test(answer.value.degradedReason ?? '');
    });
  const [hasVectors, ships] = await Promise.all([
    searchesWithout(/keyword only/),
    eventually(() => isShipped(run, memory), patience.recoveryMs, 200),
  ]);
  if (!came(hasVectors, 'search stayed by keyword') || !came(ships, 'the journal did not reach S3'))
    return undefined;
  const whole = seconds();
  if (!awaitsIndexing) return { serving, whole };
  return came(await searchesWithout(/./), 'a new file was never indexed')
    ? { serving, whole, indexing: seconds() }
    : undefined;
}
