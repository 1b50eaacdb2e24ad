// Shows that each oracle can fail: a real deployment is damaged behind its back, and the oracle has to notice.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { ChromaClient } from 'chromadb';
import { say } from '@/bench/measure';
import { serve } from '@/test/support/http';
import { signal } from './daemon';
import { embedded } from './embedded';
import { push, readFile, search } from './files';
import {
  checkAudit,
  checkBacklogDrains,
  checkFiles,
  checkMemoriesAndTokens,
  checkRestore,
  checkSearch,
} from './final-checks';
import { remember } from './memories';
import { eventually, PATIENCE } from './patience';
import { awaitRecovery, BUCKET, isShipped, journalOf } from './recovery';
import { Register } from './register';
import { startRun } from './run';
import { issueToken, revokeToken } from './tokens';
import { ORACLES, Verdict } from './verdict';

/** For a wait that is meant to run out. */
const IMPATIENCE = { ...PATIENCE, answerMs: 2000, recoveryMs: 2000 };

function inSqlite(file, statement, ...parameters) {
  const database = new Sqlite(file);
  try {
    return database.prepare(statement).run(...parameters);
  } finally {
    database.close();
  }
}

const swapIn = ({ sql }, file, other) =>
  sql('UPDATE Chunk SET content = ? WHERE scopeId = ?', other.register.lastSent[0], file.scope);

/** Does something that the campaign's record of this file does not hear of. */
const unrecorded = (file) => ({ ...file, register: new Register([]) });

async function withStandIn({ run, as, agent, file }, answer) {
  const standIn = await serve((_, response) => answer(response));
  const outage = run.outages.begin(() => true);
  await readFile(run, { ...as, node: { name: 'a stand-in', url: standIn.url } }, agent, file);
  outage.to = performance.now();
  standIn.close();
}

/** `[oracle, violation, what its report must say, plant and check]`. Each gets a tenant of its own. */
const PLANTS = [
  [
    'isolation',
    "another tenant's text in a file",
    /content of probe\/team/,
    (it) => {
      swapIn(it, it.file, it.run.probe.tenant.files[0]);
      return checkFiles(it.run);
    },
  ],
  [
    'isolation',
    "another owner's text in a private file",
    /content of .*\/second/,
    (it) => {
      swapIn(it, it.agent.files[0], it.agent.tenant.agents[1].files[0]);
      return checkSearch(it.run);
    },
  ],
  [
    'durability',
    'a memory is gone',
    /lacks/,
    async ({ run, as, agent, sql }) => {
      sql('DELETE FROM Chunk WHERE id = ?', (await remember(run, as, agent, 'private')).id);
      await checkMemoriesAndTokens(run, 'durability');
    },
  ],
  [
    'durability',
    'a file is gone',
    /read \[\]/,
    async ({ run, as, agent, file }) => {
      await push(run, as, agent, { deleted: [unrecorded(file)] });
      await checkFiles(run);
    },
  ],
  [
    'durability',
    'a file is still its old version',
    /not one of/,
    async ({ run, file }) => {
      file.register.begin(['a version that never arrived']).end(true);
      await checkFiles(run);
    },
  ],
  [
    'durability',
    'a deleted memory is still there',
    /which is deleted/,
    async ({ run, as, agent }) => {
      (await remember(run, as, agent, 'private')).register.begin(false).end(true);
      await checkMemoriesAndTokens(run, 'durability');
    },
  ],
  [
    'durability',
    'a revoked token is back',
    /though it is revoked/,
    async ({ run, as, agent, sql }) => {
      const visitor = await issueToken(run, as, agent.tenant);
      await revokeToken(run, as, visitor);
      sql('UPDATE Token SET revokedAt = NULL WHERE id = ?', visitor.id);
      await checkMemoriesAndTokens(run, 'durability');
    },
  ],
  [
    'atomicity',
    "one chunk is the old version's",
    /no whole version/,
    async ({ run, as, agent, file, sql }) => {
      const [oldChunk] = file.register.lastSent;
      do await push(run, as, agent, { replaced: [file] });
      while (file.register.lastSent.slice(1).every((text) => text.includes('version 1:')));
      sql(
        'UPDATE Chunk SET content = ? WHERE scopeId = ? AND sourcePath = ? AND ordinal = 0',
        oldChunk,
        file.scope,
        file.path,
      );
      await checkFiles(run);
    },
  ],
  [
    'failures',
    'a 500',
    /failed with 500/,
    (it) => withStandIn(it, (response) => response.writeHead(500).end('{}')),
  ],
  [
    'failures',
    'a 503 without Retry-After',
    /without Retry-After/,
    (it) => withStandIn(it, (response) => response.writeHead(503).end('{"message": "It is down for now."}')),
  ],
  [
    'failures',
    'a hang',
    /no answer/,
    async ({ run, as, agent, file, node }) => {
      run.patience = IMPATIENCE;
      signal(node.daemon.pid, 'SIGSTOP');
      await readFile(run, as, agent, file);
      signal(node.daemon.pid, 'SIGCONT');
    },
  ],
  [
    'failures',
    'a failure while no fault is at work',
    /no fault accounts/,
    async ({ run, as }) => {
      run.s3Link.cut();
      await run.client.call(as, run.operator, 'backups.create');
      run.s3Link.mend();
    },
  ],
  [
    'recovery',
    'S3 never comes back',
    /did not reach S3/,
    async ({ run }) => {
      run.patience = { ...PATIENCE, recoveryMs: IMPATIENCE.recoveryMs };
      run.s3Link.cut();
      await awaitRecovery(run, { names: ['take S3 away'] });
      run.s3Link.mend();
    },
  ],
  [
    'degradation',
    'a search does not say that it had no vectors',
    /had no vectors/,
    async ({ run, as, agent }) => {
      const span = run.outages.vectorsGo();
      await search(run, as, agent, { mode: 'hybrid' });
      span.to = performance.now();
    },
  ],
  [
    'indexes',
    'a vector is gone from Chroma',
    /vector search/,
    async ({ run, file }) => {
      const { port } = new URL(run.deployment.chroma.url());
      const all = await new ChromaClient({ host: '127.0.0.1', port: Number(port) }).listCollections({
        limit: 1000,
      });
      for (const collection of all) {
        const { ids } = await collection.get({ include: [], limit: 1 });
        if (ids[0]?.startsWith(file.scope)) await collection.delete({ ids });
      }
      await checkSearch(run);
    },
  ],
  [
    'indexes',
    'a chunk is gone from the keyword index',
    /keyword search/,
    ({ run, file, node }) => {
      const folder = join(node.home, 'index/keyword');
      const name = readdirSync(folder).find((name) => name.startsWith(file.scope) && name.endsWith('.db'));
      inSqlite(join(folder, name), 'DELETE FROM chunks WHERE rowid = (SELECT max(rowid) FROM chunks)');
      return checkSearch(run);
    },
  ],
  [
    'indexes',
    'the backlog stays',
    /stays degraded/,
    async ({ run, as, agent, file }) => {
      run.patience = { ...PATIENCE, recoveryMs: IMPATIENCE.recoveryMs };
      run.embedder.fault = (texts) => (texts.some((text) => text.includes(file.mark)) ? 400 : undefined);
      await push(run, as, agent, { replaced: [file] });
      await checkBacklogDrains(run);
      run.embedder.fault = () => undefined;
    },
  ],
  [
    'audit',
    'an audit row is altered',
    /altered/,
    ({ run, agent, sql }) => {
      sql("UPDATE AuditEvent SET actorName = 'another' WHERE chain = ? AND seq = 2", agent.tenant.slug);
      return checkAudit(run);
    },
  ],
  [
    'restore',
    "a tenant's journal is gone from S3",
    /lacks/,
    async ({ run, as, agent }) => {
      await run.client.call(as, run.operator, 'backups.create');
      const memory = await remember(run, as, agent, 'private');
      await eventually(() => isShipped(run, memory), PATIENCE.recoveryMs);
      for (const { Key } of await journalOf(run, agent.tenant.slug))
        await run.s3.client.deleteObject({ ...BUCKET, Key });
      await checkRestore(run);
    },
  ],
];

export async function plantViolations({ seed }, place) {
  const run = await startRun(embedded, { seed, tenants: PLANTS.length }, place);
  for (const check of [checkBacklogDrains, checkFiles, checkSearch, checkAudit]) await check(run);
  await checkMemoriesAndTokens(run, 'durability');
  // Nothing is planted yet, so there must be none.
  const violations = run.verdict.examples;

  const [node] = run.deployment.nodes;
  const sql = (...statement) => inSqlite(join(node.home, 'db/bulkhead.db'), ...statement);
  const as = { random: run.probeRandom, retries: false };
  const { tenants } = run;
  const planted = [];
  for (const [at, [oracle, violation, report, plant]] of PLANTS.entries()) {
    const tenant = tenants[at];
    Object.assign(run, { tenants: [tenant], patience: PATIENCE, verdict: new Verdict({ isQuiet: true }) });
    await plant({ run, as, node, sql, agent: tenant.agents[0], file: tenant.files[0] });
    const isCaught = run.verdict.examples.some((line) => line.includes(` ${oracle}: `) && report.test(line));
    say(`${oracle}, ${violation}: ${isCaught ? 'caught' : 'MISSED'}`);
    planted.push({ oracle, violation, isCaught });
    if (!isCaught) violations.push(`${oracle} missed that ${violation}. Reported: ${run.verdict.examples}`);
  }
  for (const oracle of Object.keys(ORACLES))
    if (!planted.some((plant) => plant.oracle === oracle))
      violations.push(`Nothing was planted for ${oracle}`);
  return { planted, violations };
}
