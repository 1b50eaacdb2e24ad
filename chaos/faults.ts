import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { signal } from './daemon';
import { push, search } from './files';
import { remember } from './memories';
import { answers, eventually } from './patience';

const MOST_PUSHES_TO_FILL = 2000;

const nothing = () => false;
const anyError = ({ status }) => status !== undefined;
const onNode = (node) => (attempt) => attempt.node === node;

const once = (run, node) => ({ random: run.probeRandom, node, retries: false });
const trySearch = (run) => search(run, once(run), run.probe, { mode: 'hybrid' });
const tryWrite = (run, node) => remember(run, once(run, node), run.probe, 'private');

/** A database may go on for a while in the space that its files already hold. */
async function writeUntilRefused(run, node) {
  const { counts } = run.client;
  const failures = () => counts.errors + counts.brokenConnections;
  const before = failures();
  for (let pushes = 0; pushes < MOST_PUSHES_TO_FILL && failures() === before; pushes++)
    await push(run, once(run, node), run.probe, { replaced: run.probe.files });
  const bites = failures() > before;
  run.verdict.check('failures', bites, () => 'A full disk refused no write, so that fault showed nothing');
}

/** Bulkhead restarts its own Chroma when it likes, so only watching tells how long that was away. */
function noVectorsWhile(outages, isAway) {
  const span = outages.vectorsGo(0);
  let isWatching = true;
  async function watch() {
    for (let askedAt = performance.now(); isWatching && (await isAway()); askedAt = performance.now()) {
      span.to = askedAt;
      await sleep(50);
    }
  }
  void watch();
  return () => {
    isWatching = false;
  };
}

async function terminate({ verdict, patience }, { name, daemon }) {
  const timer = setTimeout(() => daemon.stop(), patience.exitMs);
  const code = await daemon.stop('SIGTERM');
  clearTimeout(timer);
  verdict.check(
    'recovery',
    code === 0,
    () => `${name} did not end cleanly on SIGTERM: its exit code is ${code}`,
  );
}

/** The process stays down while the fault lasts. `meanwhile` runs once it has ended. */
const stopping = (stop, meanwhile = () => {}) => ({
  target: 'node',
  excuses: onNode,
  async inject(run, node) {
    await stop(run, node);
    meanwhile(node);
    return () => node.daemon.start();
  },
});

const kill = (_, { daemon }) => daemon.stop('SIGKILL');

/**
 * `inject` gives the function that ends the fault. `excuses` says which attempts may fail because of it.
 * The fault lasts at least until `probe` is done, so a request that would wait for its end shows as a hang.
 * Two faults with one `target` are never at work together.
 */
export const FAULTS = {
  kill: stopping(kill),
  terminate: { ...stopping(terminate), isRarer: true },
  'empty home': {
    ...stopping(kill, ({ home }) => rmSync(home, { recursive: true })),
    needsReplicas: true,
    isRarer: true,
  },

  'kill Chroma': {
    target: 'chroma',
    excuses: () => nothing,
    probe: trySearch,
    async inject({ deployment: { chroma }, outages, patience }) {
      await eventually(chroma.pid, patience.recoveryMs);
      const heartbeat = `${chroma.url()}/api/v2/heartbeat`;
      await chroma.kill();
      const stopWatching = noVectorsWhile(outages, async () => !(await answers(heartbeat)));
      return () => {
        stopWatching();
        chroma.start();
      };
    },
  },

  'freeze Chroma': {
    target: 'chroma',
    excuses: () => nothing,
    probe: trySearch,
    async inject({ deployment: { chroma }, outages, patience }) {
      await eventually(chroma.pid, patience.recoveryMs);
      const pid = chroma.pid();
      signal(pid, 'SIGSTOP');
      const stopWatching = noVectorsWhile(outages, () => chroma.pid() === pid);
      return () => {
        stopWatching();
        signal(pid, 'SIGCONT');
      };
    },
  },

  'stall the embedder': {
    target: 'embedder',
    excuses: () => nothing,
    probe: trySearch,
    inject({ embedder, outages }) {
      const span = outages.vectorsGo();
      let release;
      const stall = new Promise((resolve) => {
        release = resolve;
      });
      embedder.fault = () => stall;
      return () => {
        span.to = performance.now();
        release();
      };
    },
  },

  'take S3 away': {
    target: 's3',
    excuses: () => (attempt) => attempt.operation === 'backups.create' && anyError(attempt),
    probe: (run) => run.client.call(once(run), run.operator, 'backups.create'),
    inject({ s3Link }) {
      s3Link.cut();
      return s3Link.mend;
    },
  },

  "fill the home's disk": {
    target: 'node',
    excuses: (node) => (attempt) => attempt.node === node && anyError(attempt),
    probe: writeUntilRefused,
    inject: (_, node) => node.fillDisk(),
  },

  'kill PostgreSQL': {
    target: 'postgres',
    needsReplicas: true,
    excuses: () => anyError,
    probe: tryWrite,
    async inject({ deployment: { postgres } }) {
      await postgres.daemon.killFamily();
      return () => postgres.daemon.start();
    },
  },

  "fill PostgreSQL's disk": {
    target: 'postgres',
    needsReplicas: true,
    excuses: () => anyError,
    probe: writeUntilRefused,
    inject: ({ deployment: { postgres } }) => postgres.fillDisk(),
  },
};
