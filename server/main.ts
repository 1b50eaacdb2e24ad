import '@/server/host/runtime';
import pTimeout from 'p-timeout';
import { prepareFirstStart } from '@/server/auth/first-start';
import { recoveryCause, untilRestored } from '@/server/backup/recover';
import { openVault } from '@/server/backup/vault';
import { configureLog, log } from '@/server/core/log';
import { readSettings, unknownSettings } from '@/server/core/settings';
import { listen } from '@/server/doors/listener';
import { createPages } from '@/server/doors/pages';
import { recoveryDoor } from '@/server/doors/recovery';
import { createRequestHandler } from '@/server/doors/requests';
import type { ModelReporter } from '@/server/embedding/local';
import { lockHome } from '@/server/host/home-lock';
import { START_LOCK } from '@/server/services/membership';
import type { OnStop } from '@/server/services/parts';
import { startServices } from '@/server/services/services';

export { log } from '@/server/core/log';
export { doctor } from '@/server/host/doctor/doctor';
export { recoverAccess } from '@/server/host/recover-access';
export { restoreOnHost } from '@/server/host/restore';
export { rotateSecret } from '@/server/host/rotate-secret';

const LAST_STEP_MS = 3000;

export interface Reporter extends ModelReporter {
  /** The server waits until someone restores it through this link. */
  needsRecovery(notice: { cause: string; recoveryUrl: string }): void;
}

/** Starts the whole server. What had started is stopped again if a later part fails. */
export async function startServer(environment: NodeJS.ProcessEnv, reporter: Reporter) {
  const stops = new AsyncDisposableStack();
  const onStop: OnStop = (stopPart) =>
    stops.defer(async () => {
      await Promise.try(stopPart).catch((err) => log.error({ err }, 'A part did not stop cleanly'));
    });
  const stop = () => stops.disposeAsync();

  try {
    const settings = readSettings(environment);
    configureLog(settings.log);
    onStop(lockHome(settings.home, 'set BULKHEAD_HOME to another folder'));
    for (const name of unknownSettings(environment))
      reporter.say(`${name} is not a setting, and is ignored.`);
    const listener = await listen(settings);
    onStop(listener.close);
    const vault = await openVault(settings);
    const pages = createPages(settings);
    const cause = await recoveryCause(settings, vault);
    if (cause) {
      const recovery = recoveryDoor(settings, vault, pages, cause);
      listener.standIn(recovery.handler);
      reporter.needsRecovery({ cause, recoveryUrl: recovery.url });
      await untilRestored(settings, recovery.restored);
    }
    const services = await startServices(settings, vault, reporter, onStop);
    // The indexer stops at once, so that pushes that wait for it answer while requests drain.
    onStop(async () => {
      const background = Promise.all([services.indexer.stop(), services.backups.runner.stop()]);
      await listener.close();
      // Closing the embedder ends a step that waits for a stalled one. Its chunks stay in the backlog.
      await pTimeout(background, { milliseconds: LAST_STEP_MS, fallback: services.embedder.close });
      await background;
    });
    const setupUrl = await services.store.locks.take(START_LOCK, () =>
      prepareFirstStart(services.store, settings, reporter.say),
    );
    listener.open(createRequestHandler(services, pages), services.readiness);
    onStop(listener.announceStop);
    services.upkeep.begin();
    return {
      url: settings.url,
      home: settings.home,
      setupUrl,
      stop,
      drainMs: settings.drain.delayMs + settings.drain.ms,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
