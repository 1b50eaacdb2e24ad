// What must hold once the load has stopped and every fault is over.
import { rmSync } from 'node:fs';
import pLimit from 'p-limit';
import { runCli } from '@/test/support/server';
import { UNKNOWN_WORD } from './content';
import { readFile, search } from './files';
import { readSession, recall } from './memories';
import { eventually } from './patience';
import { tryToken } from './tokens';

const aFewAtOnce = pLimit(8);

const calm = (run, node) => ({ random: run.probeRandom, node, retries: false });
const forEachAgent = (run, check, nodes = run.deployment.nodes) =>
  Promise.all(
    nodes.flatMap((node) =>
      run.tenants.flatMap(({ agents }) =>
        agents.map((agent) => aFewAtOnce(() => check(calm(run, node), agent))),
      ),
    ),
  );

/** On a busy machine a search can pass its deadline, so one degraded answer proves nothing. */
async function untilNotDegraded({ verdict, patience }, agent, ask) {
  let cause;
  const isWhole = async () => {
    cause = (await ask())?.value.degradedReason;
    return cause === null;
  };
  // After one failure, the other agents are not each waited for.
  const deadlineMs = verdict.counts.indexes.violations > 0 ? 0 : patience.recoveryMs;
  const holds = await eventually(isWhole, deadlineMs);
  verdict.check('indexes', holds, () => `${agent.label}'s search stays degraded: ${cause}`);
}

export const checkBacklogDrains = (run) =>
  forEachAgent(
    run,
    async (as, agent) => {
      for (const operation of ['search', 'memories.search'])
        await untilNotDegraded(run, agent, () =>
          run.client.call(as, agent, operation, { query: UNKNOWN_WORD }),
        );
    },
    [undefined],
  );

export const checkFiles = (run) =>
  forEachAgent(run, async (as, agent) => {
    for (const file of agent.visibleFiles) await readFile(run, as, agent, file);
  });

export const checkMemoriesAndTokens = (run, oracle) =>
  forEachAgent(
    run,
    async (as, agent) => {
      const { sessions, visitors, agents } = agent.tenant;
      for (const session of sessions) await readSession(run, as, agent, session, oracle);
      if (agent === agents[0]) for (const visitor of visitors) await tryToken(run, as, visitor, oracle);
    },
    [undefined],
  );

/** Memory search has no modes: an unknown word leaves it only vectors, and a refusing embedder only keywords. */
export async function checkSearch(run) {
  await forEachAgent(run, async (as, agent) => {
    await search(run, as, agent, { mode: 'keyword', findsAll: true });
    await untilNotDegraded(run, agent, () => search(run, as, agent, { mode: 'vector', findsAll: true }));
    for (const session of agent.tenant.sessions)
      await untilNotDegraded(run, agent, () => recall(run, as, agent, session, UNKNOWN_WORD));
  });
  run.embedder.fault = () => 401;
  const span = run.outages.vectorsGo();
  await forEachAgent(run, async (as, agent) => {
    for (const session of agent.tenant.sessions) await recall(run, as, agent, session);
  });
  span.to = performance.now();
  run.embedder.fault = () => undefined;
  for (const { slug } of run.tenants) {
    const found = (await run.client.call(calm(run), run.operator, 'indexing.check', { tenant: slug }))?.value;
    const agrees = found?.missing === 0 && found.falseStamps === 0;
    run.verdict.check(
      'indexes',
      agrees,
      () => `Chroma and SQL disagree on ${slug}: ${JSON.stringify(found)}`,
    );
  }
}

export async function checkAudit(run) {
  for (const node of run.deployment.nodes) {
    const answer = await run.client.call(calm(run, node), run.operator, 'audit.verify', {
      heads: run.auditHeads,
    });
    run.verdict.check('audit', answer?.value.ok, () => `${node.name} found ${JSON.stringify(answer?.value)}`);
  }
}

/** Kills the deployment with no last backup, destroys all but S3, and restores from that. */
export async function checkRestore(run) {
  const { deployment, verdict, patience } = run;
  const { nodes } = deployment;
  await Promise.all(nodes.map(({ daemon }) => daemon.killFamily()));
  for (const { home } of nodes) rmSync(home, { recursive: true, maxRetries: 5 });
  await deployment.emptyEngines?.();
  const { code, stdout, stderr } = await runCli(
    ['restore', '--latest', '--yes', '--json'],
    nodes[0].settings,
  );
  if (!verdict.check('restore', code === 0, () => `The restore failed: ${stdout} ${stderr}`)) return;
  const starts = await Promise.all(
    nodes.map(({ daemon, isReady }) => {
      daemon.start();
      return eventually(isReady, patience.recoveryMs);
    }),
  );
  if (!verdict.check('restore', starts.every(Boolean), () => 'The restored deployment did not start')) return;
  await checkMemoriesAndTokens(run, 'restore');
  await checkAudit(run);
}
