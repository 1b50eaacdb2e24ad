import { createWatch } from '@/server/alerts/watch';
import { backgroundGrant, systemGrant } from '@/server/auth/grants';
import { repeat } from '@/server/core/repeat';
import { HOUR_MS } from '@/server/core/time';
import { keywordKeeper } from '@/server/ingest/keyword-keeper';
import { createSummariser } from '@/server/memory/summariser';
import type { OnStop, Parts } from './parts';

const DELIVERY_MS = 2000;
const FOLLOW_MS = 2000;
const TAKE_UP_MS = 5000;
const INDEX_CHECK = 'Checking the indexes';
const INDEX_CHECK_MS = 6 * HOUR_MS;

/** What the server does by itself, now and then. */
export function startUpkeep(
  { settings, store, indexer, keywords, backups, webhooks, chat, puller, modelChange }: Parts,
  onStop: OnStop,
) {
  const grant = systemGrant('loss.detect');
  const watch = createWatch({ settings, store, backups, indexer, grant, backgroundGrant });
  const summarise =
    chat &&
    settings.chat &&
    createSummariser({ store, indexer, chat, idleMs: settings.chat.idleMs, backgroundGrant });

  const { locks, notes } = store;
  const followKeywords = keywordKeeper({ store, keywords, backgroundGrant });
  const stopping = new AbortController();
  /** What is due is read from the database, so with one replica at it at a time, each thing is done once. */
  const once = (what: string, intervalMs: number, work: () => Promise<unknown>) =>
    repeat(what, intervalMs, () => locks.tryTake(what, work));

  async function checkIndexesIfDue() {
    if (await notes.get(INDEX_CHECK)) return;
    await notes.set(INDEX_CHECK, 'begun', 0.9 * INDEX_CHECK_MS);
    await watch.checkIndexes();
  }

  async function tidy() {
    await backups.resumeJobs();
    await store.failInterruptedPushes();
    await notes.dropExpired();
  }

  const betweenRounds = <Result>(work: () => Promise<Result>) => locks.take('a watch', work, stopping.signal);
  const { watchMs } = settings;
  // Every replica looks, because each has a disk and connections of its own.
  const rounds = repeat('Watching for trouble', watchMs, () => betweenRounds(watch.round));
  const askedChecks = repeat(INDEX_CHECK, undefined, watch.checkIndexes);
  const schedule = once('Starting scheduled jobs', watchMs, backups.runWhatIsDue);
  const loops = [
    rounds,
    askedChecks,
    schedule,
    once(INDEX_CHECK, INDEX_CHECK_MS, checkIndexesIfDue),
    once('Sending alerts', DELIVERY_MS, () => webhooks.deliver(grant)),
    once('Starting scheduled pulls', watchMs, puller.pullWhatIsDue),
    once('Taking up work that was cut off', Math.min(watchMs, TAKE_UP_MS), tidy),
    ...(summarise ? [once('Summarising sessions', watchMs, summarise)] : []),
    ...(locks.isShared
      ? [
          repeat('Sharing in the indexing', FOLLOW_MS, () => indexer.pickUpWork()),
          repeat('Following the choice of model', FOLLOW_MS, modelChange.follow),
          repeat('Following with the keyword index', FOLLOW_MS, () => followKeywords(stopping.signal)),
        ]
      : []),
  ];
  backups.runner.onFinished = () => void rounds.now();

  onStop(() => {
    stopping.abort();
    chat?.close();
    return Promise.all([backups.stop(), puller.stop(), ...loops.map((loop) => loop.stop())]);
  });

  return {
    /** Called once the deployment is set up, so that a missed backup runs at start. */
    begin: () => void rounds.now().then(schedule.now),
    runSchedule: () => void schedule.now(),
    acceptLoss: watch.acceptLoss,
    /** For changes to an alert that a round under way would undo or repeat. */
    betweenRounds,
    checkEverything: () => rounds.now().then(askedChecks.now),
  };
}
