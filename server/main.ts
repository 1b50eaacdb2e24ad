import { prepareFirstStart } from '@/server/auth/first-start';
import { log } from '@/server/core/log';
import { readSettings } from '@/server/core/settings';
import { listen } from '@/server/doors/listener';
import { createRequestHandler } from '@/server/doors/requests';
import type { ModelReporter } from '@/server/embedding/local';
import { lockHome } from '@/server/home-lock';
import { type OnStop, startServices } from '@/server/services';

export { recoverAccess } from '@/server/recover-access';

/** Starts the whole server. What had started is stopped again if a later part fails. */
export async function startServer(environment: NodeJS.ProcessEnv, reporter: ModelReporter) {
  const stops: (() => unknown)[] = [];
  const onStop: OnStop = (stop) => stops.unshift(stop);
  async function stop() {
    for (const stopPart of stops.splice(0)) {
      await Promise.resolve()
        .then(stopPart)
        .catch((err) => log.error({ err }, 'A part did not stop cleanly'));
    }
  }

  try {
    const settings = readSettings(environment);
    onStop(lockHome(settings.home));
    const listener = await listen(settings);
    onStop(listener.close);
    const services = await startServices(settings, reporter, onStop);
    // The indexer stops at once, so that pushes that wait for it answer while requests drain.
    onStop(() => Promise.all([listener.close(), services.indexer.stop()]));
    const setupUrl = await prepareFirstStart(services.store, settings, reporter.say);
    listener.open(createRequestHandler(services));
    return { url: settings.url, home: settings.home, setupUrl, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
