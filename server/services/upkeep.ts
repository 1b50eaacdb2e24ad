import { createWatch } from '@/server/alerts/watch';
import { backgroundGrant, systemGrant } from '@/server/auth/grants';
import { repeat } from '@/server/core/repeat';
import { HOUR_MS } from '@/server/core/time';
import { createSummariser } from '@/server/memory/summariser';
import type { OnStop, Parts } from './parts';

const DELIVERY_MS = 2000;
const INDEX_CHECK_MS = 6 * HOUR_MS;

/** What the server does by itself, now and then. */
export function startUpkeep(
  { settings, store, indexer, backups, webhooks, chat, puller }: Parts,
  onStop: OnStop,
) {
  const grant = systemGrant('loss.detect');
  const watch = createWatch({ settings, store, backups, indexer, grant, backgroundGrant });
  const summarise =
    chat &&
    settings.chat &&
    createSummariser({ store, indexer, chat, idleMs: settings.chat.idleMs, backgroundGrant });

  const deliveries = repeat('Sending alerts', DELIVERY_MS, () => webhooks.deliver(grant));
  const rounds = repeat('Watching for trouble', settings.watchMs, watch.round);
  const indexChecks = repeat('Checking the indexes', INDEX_CHECK_MS, watch.checkIndexes);
  const schedule = repeat('Starting scheduled jobs', settings.watchMs, backups.runWhatIsDue);
  const pulls = repeat('Starting scheduled pulls', settings.watchMs, puller.pullWhatIsDue);
  const summaries = summarise && repeat('Summarising sessions', settings.watchMs, summarise);
  backups.runner.onFinished = () => void rounds.now();

  onStop(() => {
    chat?.close();
    return Promise.all([
      backups.stop(),
      puller.stop(),
      ...[pulls, deliveries, rounds, indexChecks, schedule, summaries].map((loop) => loop?.stop()),
    ]);
  });

  return {
    /** Called once the deployment is set up, so that a missed backup runs at start. */
    begin: () => void rounds.now().then(schedule.now),
    runSchedule: () => void schedule.now(),
    acceptLoss: watch.acceptLoss,
    checkEverything: () => rounds.now().then(indexChecks.now),
  };
}
