import { systemGrant } from '@/server/auth/grants';
import { serverSecret } from '@/server/auth/secrets';
import { log } from '@/server/core/log';
import { repeat } from '@/server/core/repeat';
import { sealer } from '@/server/core/sealed';
import { HOUR_MS } from '@/server/core/time';
import type { OnStop, Parts } from './parts';

/** Moves stored credentials from retired secrets to the current one: at start, and hourly for what a restore brings back. */
export async function startResealing({ settings, store }: Parts, onStop: OnStop) {
  const secrets = serverSecret(settings);
  if (secrets.retired.length === 0) return;
  const { inspect, seal } = sealer(secrets);
  const values = store.sealedValues(systemGrant('secret.reseal'));

  const rounds = repeat('Resealing stored credentials', HOUR_MS, async () => {
    let count = 0;
    for (const stored of await values.all()) {
      const opened = await inspect(stored.sealed);
      if (opened?.under === 'retired' && (await values.replace(stored, await seal(opened.value)))) count += 1;
    }
    if (count > 0) log.info({ count }, 'Stored credentials were resealed under the current secret');
  });
  onStop(rounds.stop);
  await rounds.now();
}
