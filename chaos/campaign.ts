import { setTimeout as sleep } from 'node:timers/promises';
import { mapValues, sumBy } from 'es-toolkit';
import { percentile, rounded, say, timed } from '@/bench/measure';
import { MINUTE_MS } from '@/server/core/time';
import { FAULTS } from './faults';
import {
  checkAudit,
  checkBacklogDrains,
  checkFiles,
  checkMemoriesAndTokens,
  checkRestore,
  checkSearch,
} from './final-checks';
import { startLoad } from './load';
import { eventually } from './patience';
import { randomStream } from './random';
import { awaitRecovery } from './recovery';
import { startRun } from './run';
import { rounds } from './schedule';

async function play(run, round) {
  const { names, node, holdMs, calmMs } = round;
  await sleep(calmMs);
  const outages = names.map((name) => run.outages.begin(FAULTS[name].excuses(node)));
  const heals = [];
  for (const name of names) heals.push(await FAULTS[name].inject(run, node));
  const probing = Promise.all(names.map((name) => FAULTS[name].probe?.(run, node)));
  await sleep(holdMs);
  await probing;
  // Of two faults, the first ends earlier, so that its recovery meets the second.
  for (const [at, heal] of heals.entries()) {
    if (at > 0) await sleep(holdMs);
    heal();
  }
  const recovery = await awaitRecovery(run, round);
  if (recovery) for (const outage of outages) outage.to = performance.now();
  return { names, recovery, failures: outages.map(({ failures }) => failures) };
}

function faultFigures(played) {
  const spread = (rows, which) => {
    const seconds = rows.flatMap(({ recovery }) => recovery?.[which] ?? []);
    if (seconds.length === 0) return {};
    return {
      [`${which}P50`]: rounded(percentile(seconds, 0.5)),
      [`${which}Max`]: rounded(Math.max(...seconds)),
    };
  };
  const kinds = Object.groupBy(played, ({ names }) => (names.length > 1 ? 'two at once' : names[0]));
  return mapValues(kinds, (rows, kind) => ({
    rounds: rows.length,
    alsoInPairs: sumBy(kinds['two at once'] ?? [], ({ names }) => Number(names.includes(kind))),
    failedAttempts: sumBy(rows, ({ failures }) => Math.max(...failures)),
    ...spread(rows, 'serving'),
    ...spread(rows, 'whole'),
    ...spread(rows, 'indexing'),
  }));
}

/** Injects faults under load until there have been enough, or for some `minutes`. Then checks all that is stored. */
export async function campaign(setUp, { seed, tenants, faults, operations, minutes }, place) {
  const run = await startRun(setUp, { seed, tenants }, place);
  const { client, verdict } = run;
  const before = client.counts.answered;
  const answered = () => client.counts.answered - before;
  const played = [];
  const injected = () => sumBy(played, ({ names }) => names.length);

  const startedAt = performance.now();
  const isOver = () =>
    minutes ? performance.now() - startedAt >= minutes * MINUTE_MS : injected() >= faults;
  const hasKeptPace = () => answered() >= (operations * injected()) / faults;
  const stopLoad = startLoad(run, randomStream(seed, 'load'));
  for (const round of rounds(run.deployment, randomStream(seed, 'faults'))) {
    // Spreads the faults evenly over the operations.
    const goesOn = await eventually(hasKeptPace, run.patience.recoveryMs);
    if (!verdict.check('recovery', goesOn, () => 'Hardly any operation is being answered') || isOver()) break;
    const outcome = await play(run, round);
    played.push(outcome);
    const progress = `${new Date().toISOString()} ${injected()} faults, ${answered()} operations`;
    const seconds = Object.entries(outcome.recovery ?? {}).map(
      ([what, after]) => `${what} after ${rounded(after)} s`,
    );
    say(`${progress}. ${round.names.join(' and ')}: ${seconds.join(', ') || 'no recovery'}`);
    if (!outcome.recovery) break;
  }
  await stopLoad();
  const underLoad = {
    seconds: Math.round((performance.now() - startedAt) / 1000),
    faults: injected(),
    operations: answered(),
    ...structuredClone({ calls: client.counts, byOperation: client.byOperation, byDoor: client.byDoor }),
  };

  say('Checking all that is stored…');
  const drainMs = await timed(() => checkBacklogDrains(run));
  await checkFiles(run);
  await checkMemoriesAndTokens(run, 'durability');
  await checkSearch(run);
  await checkAudit(run);
  say('Restoring from S3…');
  await checkRestore(run);
  for (const [oracle, { checks }] of Object.entries(verdict.counts))
    if (checks === 0) verdict.fail(oracle, 'It was never checked');

  return {
    ...underLoad,
    memories: sumBy(run.tenants, ({ sessions }) => sumBy(sessions, ({ memories }) => memories.length)),
    drainSeconds: rounded(drainMs / 1000),
    byFault: faultFigures(played),
    oracles: verdict.counts,
    violations: verdict.examples,
  };
}
