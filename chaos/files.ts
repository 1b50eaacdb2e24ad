// Operations on the knowledge base, each with the checks of its answer. `as` says how the client calls.
import { isEqual } from 'es-toolkit';
import { COMMON_WORD, fileText, nextVersion, someWords } from './content';

const REPO = 'repo';
const ABSENT = [];
/** More than the chunks that one agent can see. */
const ALL = 100;

const summary = (chunks) => JSON.stringify(chunks.map((text) => /version \d+/.exec(text)?.[0] ?? text));

/** Replaces some files of one scope and deletes others, in one push. */
export async function push({ client }, as, agent, { replaced = [], deleted = [], waitMs = 0 }) {
  const versions = replaced.map((file) => nextVersion(file, as.random));
  const writes = [
    ...replaced.map(({ register }, at) => register.begin(versions[at])),
    ...deleted.map(({ register }) => register.begin(ABSENT)),
  ];
  const answer = await client.call(as, agent, 'ingest', {
    repoSlug: REPO,
    visibility: (replaced[0] ?? deleted[0]).visibility,
    files: replaced.map(({ path }, at) => ({ sourcePath: path, content: fileText(versions[at]) })),
    deleted: deleted.map(({ path }) => ({ sourcePath: path })),
    waitMs,
  });
  for (const write of writes) write.end(answer !== undefined);
  return answer;
}

export const askForFile = ({ client }, as, agent, { path, scope }) =>
  client.call({ ...as, mayBeRefused: 'not found' }, agent, 'repos.file', { repo: REPO, path, scope });

export async function readFile(run, as, agent, file) {
  const answer = await askForFile(run, as, agent, file);
  if (!answer) return undefined;
  const chunks = answer.value?.items.map(({ content }) => content.trim()) ?? ABSENT;
  file.chunkId = answer.value?.items[0]?.id ?? file.chunkId;
  const what = `${agent.label} read ${summary(chunks)} in ${file.mark}/${file.path} (${answer.where})`;
  const isWhole =
    answer.refusal ||
    (chunks.length === answer.value.file.chunkCount &&
      file.register.writes.some(({ value }) => isEqual(value, chunks)));
  if (run.verdict.check('atomicity', isWhole, () => `${what}, which is no whole version`)) {
    const possible = file.register.possible(answer);
    const isCurrent = possible.some((version) => isEqual(version, chunks));
    run.verdict.check('durability', isCurrent, () => `${what}, not one of ${possible.map(summary)}`);
  }
  return answer;
}

export function checkDegradation({ verdict, outages }, answer, what) {
  if (!outages.hadNoVectors(answer)) return;
  const { degradedReason, degraded = true } = answer.value;
  const saysSo = degraded && /keyword only/.test(degradedReason ?? '');
  verdict.check('degradation', saysSo, () => `${what} had no vectors, and said: ${degradedReason}`);
}

/** A search that `findsAll` matches every chunk, at one path if it names one, so it has to return each. */
export async function search(run, as, agent, { mode, findsAll, path }) {
  const { client, verdict } = run;
  const query = `${COMMON_WORD} ${someWords(as.random, 2)}`;
  const input = { query, mode, limit: findsAll ? ALL : 10, paths: path && [path] };
  const answer = await client.call(as, agent, 'search', input);
  if (!answer) return undefined;
  const { results, degradedReason } = answer.value;
  const what = `${agent.label}'s ${mode} search (${answer.where})`;
  if (mode !== 'keyword') checkDegradation(run, answer, what);

  const isBehind = mode === 'vector' && degradedReason && !/keyword only/.test(degradedReason);
  const unplaced = new Set(results);
  for (const file of agent.visibleFiles.filter((file) => !path || file.path === path)) {
    const hits = results.filter(({ scope, sourcePath }) => scope === file.scope && sourcePath === file.path);
    for (const hit of hits) unplaced.delete(hit);
    const found = hits.map(({ content }) => content.trim());
    const possible = file.register.possible(answer);
    const describe = () =>
      `${what} found ${summary(found)} in ${file.mark}/${file.path}, which holds ${possible.map(summary)}`;
    const isCurrent = (text) => possible.some((version) => version.includes(text));
    if (found.length > 0) verdict.check('durability', found.every(isCurrent), describe);
    if (findsAll && !isBehind && possible.length === 1)
      verdict.check('indexes', found.length === possible[0].length, describe);
  }
  verdict.check('isolation', unplaced.size === 0, () => `${what} found ${JSON.stringify([...unplaced])}`);
  return answer;
}
