import { setTimeout as sleep } from 'node:timers/promises';
import { range } from 'es-toolkit';
import { askForFile, push, readFile, search } from './files';
import { askToForget, forget, purge, readSession, recall, remember } from './memories';
import { issueToken, revokeToken, tryToken } from './tokens';

/** Each sends its next task as soon as the last is answered, or is waiting to be retried. */
const WORKERS = { writing: 2, reading: 14 };
const MOST_WAITING_TASKS = 4;
const PAUSE_IN_OUTAGE_MS = 250;
/** The others give up at the first failure, which leaves a write's outcome unknown. */
const SHARE_THAT_RETRIES = 0.8;
const BACKUP_PAUSE_MS = 240_000;

const filesToWrite = ({ random }, agent) =>
  random.shuffled(random.chance(0.6) ? agent.tenant.files : agent.files);
const recentSession = ({ random }, { tenant }) =>
  random.oneOf(random.chance(0.7) ? tenant.sessions.slice(-1) : tenant.sessions);

/** Two agents replace one file at once while it is read. */
function race(run, as, { tenant }) {
  const file = as.random.oneOf(tenant.files);
  return Promise.all(
    tenant.agents.flatMap((agent) => [
      push(run, as, agent, { replaced: [file] }),
      sleep(as.random.between(0, 100)).then(() => readFile(run, as, agent, file)),
    ]),
  );
}

/** Asks by name for what is private to an agent of this tenant or another. */
async function askForForeign(run, as, agent) {
  const { agents } = as.random.chance(0.5) ? agent.tenant : as.random.oneOf(run.tenants);
  const other = agents.find((candidate) => candidate !== agent);
  const file = as.random.oneOf(other.files);
  const memory = other.tenant.sessions.at(-1).memories.find(({ id, author }) => id && author === other);
  const answer = await as.random.oneOf([
    () => askForFile(run, as, agent, file),
    () => memory && askToForget(run, as, agent, memory),
    () =>
      file.chunkId &&
      run.client.call({ ...as, mayBeRefused: 'not found' }, agent, 'documents.get', { id: file.chunkId }),
  ])();
  if (answer) run.verdict.check('isolation', answer.refusal, () => `${agent.label} reached ${other.label}'s`);
}

async function visit(run, as, { tenant }) {
  const visitor = await issueToken(run, as, tenant);
  if (!visitor) return;
  await tryToken(run, as, visitor);
  if (as.random.chance(0.8)) await revokeToken(run, as, visitor);
  await tryToken(run, as, visitor);
}

function replaceFiles(run, as, agent) {
  const replaced = filesToWrite(as, agent).slice(0, as.random.between(1, 2));
  return push(run, as, agent, { replaced, waitMs: as.random.chance(0.1) ? 2000 : 0 });
}

function deleteFile(run, as, agent) {
  const [one, other] = filesToWrite(as, agent);
  return push(run, as, agent, { deleted: [one], replaced: as.random.chance(0.5) ? [other] : [] });
}

function deleteMemory(run, as, agent) {
  const memory = as.random.oneOf(recentSession(as, agent).memories);
  return memory.id && forget(run, as, memory);
}

function deleteSession(run, as, agent) {
  const session = as.random.oneOf(agent.tenant.sessions.slice(0, -1));
  return session && purge(run, as, agent, session);
}

const searching = (mode) => (run, as, agent) => {
  const findsAll = as.random.chance(0.5);
  const path = findsAll ? as.random.oneOf(agent.visibleFiles).path : undefined;
  return search(run, as, agent, { mode, findsAll, path });
};

/** `[weight, task]`. Writing has workers of its own, so that every fault finds writes under way. */
const TASKS = {
  writing: [
    [22, replaceFiles],
    [4, deleteFile],
    [3, race],
    [54, (run, as, agent) => remember(run, as, agent, as.random.chance(0.3) ? 'team' : 'private')],
    [10, deleteMemory],
    [2, deleteSession],
    [5, visit],
  ],
  reading: [
    [11, searching('keyword')],
    [4, searching('hybrid')],
    [4, searching('vector')],
    [2, (run, as, agent) => recall(run, as, agent, recentSession(as, agent))],
    [44, (run, as, agent) => readFile(run, as, agent, as.random.oneOf(agent.visibleFiles))],
    [17, (run, as, agent) => readSession(run, as, agent, recentSession(as, agent))],
    [8, (run, as, { tenant }) => tenant.visitors[0] && tryToken(run, as, as.random.oneOf(tenant.visitors))],
    [10, askForForeign],
  ],
};

async function work(run, role, random, stopped) {
  const tasks = new Set();
  while (!stopped.aborted) {
    await new Promise((goOn) => {
      const onWait = () => setTimeout(goOn, PAUSE_IN_OUTAGE_MS);
      const as = { random: random.fork(), retries: random.chance(SHARE_THAT_RETRIES), onWait };
      const agent = random.oneOf(random.oneOf(run.tenants).agents);
      const task = Promise.resolve(random.weighted(TASKS[role])(run, as, agent)).then(() => {
        tasks.delete(task);
        goOn();
      });
      tasks.add(task);
    });
    if (tasks.size >= MOST_WAITING_TASKS) await Promise.race(tasks);
  }
  await Promise.all(tasks);
}

/** Takes backups, and notes the audit chains' heads, which the chains must still hold at the end. */
async function operate(run, random, stopped) {
  const as = { random };
  do {
    await run.client.call(as, run.operator, 'backups.create');
    run.auditHeads = (await run.client.call(as, run.operator, 'audit.heads'))?.value.heads ?? run.auditHeads;
  } while (await sleep(BACKUP_PAUSE_MS, true, { signal: stopped }).catch(() => false));
}

/** Keeps every tenant and the operator busy. Gives a function that stops them, and waits for their retries. */
export function startLoad(run, random) {
  const stopper = new AbortController();
  const working = Promise.all([
    ...Object.entries(WORKERS).flatMap(([role, count]) =>
      range(count).map(() => work(run, role, random.fork(), stopper.signal)),
    ),
    operate(run, random.fork(), stopper.signal),
  ]);
  return async () => {
    stopper.abort();
    const timer = setTimeout(() => {
      run.client.isGivingUp = true;
    }, run.patience.recoveryMs);
    await working;
    clearTimeout(timer);
  };
}
