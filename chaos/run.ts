import { range } from 'es-toolkit';
import pLimit from 'p-limit';
import { Client } from './client';
import { Outages } from './outages';
import { eventually, PATIENCE } from './patience';
import { randomStream } from './random';
import { startSurroundings } from './surroundings';
import { addSharedFiles, addTenant } from './tenants';
import { Verdict } from './verdict';

/** Starts a deployment and fills it. Gives all that operations, faults and checks share. */
export async function startRun(setUp, { seed, tenants }, place) {
  const { settings, ...surroundings } = await startSurroundings(place.cleanUp);
  const run = {
    ...surroundings,
    deployment: await setUp(settings, place),
    operator: { label: 'the operator', token: settings.BULKHEAD_BOOTSTRAP_TOKEN, reads: [] },
    verdict: new Verdict(),
    outages: new Outages(),
    patience: PATIENCE,
    probeRandom: randomStream(seed, 'probe'),
    auditHeads: [],
  };
  run.client = new Client(run);
  for (const { name, daemon } of run.deployment.nodes) {
    daemon.onExit = () => {
      throw new Error(`${name} did not start. Its log is in ${place.logs}.`);
    };
    daemon.start();
  }
  for (const { name, daemon, isReady } of run.deployment.nodes) {
    if (!(await eventually(isReady, PATIENCE.recoveryMs))) daemon.onExit();
    // A start may fail while another fault is at work. A server that has announced its address may not end.
    daemon.onExit = (how, firstWords) =>
      firstWords.includes('"url"') && run.verdict.fail('failures', `${name} crashed (${how})`);
  }

  const as = (name) => ({ random: randomStream(seed, name), retries: false });
  const shared = await addSharedFiles(run, as('shared'));
  const slugs = ['probe', ...range(tenants).map((at) => `tenant-${at}`)];
  const aFewAtOnce = pLimit(4);
  const [probe, ...others] = await Promise.all(
    slugs.map((slug) => aFewAtOnce(() => addTenant(run, as(slug), slug, shared))),
  );
  return Object.assign(run, { probe: probe.agents[0], tenants: others });
}
