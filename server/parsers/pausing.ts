import { LRUCache } from 'lru-cache';
import type { Finding } from '@/server/core/alerts';
import type { DeploymentGrant } from '@/server/core/grant';
import { LIMITS } from '@/server/core/limits';
import type { Store } from '@/server/store/store';
import { type Failure, isBreach } from './output';

const CAUSES: Record<Failure['kind'], string> = {
  time: 'ran out of time',
  memory: 'ran out of memory',
  stack: 'overflowed its stack',
  output: 'returned too much',
  claim: 'claimed another owner or path',
  error: 'failed with an error',
};

/** Counts failures in a row. They are not stored: a restart gives a parser that is not yet paused a new start. */
export class Streaks {
  private readonly streaks = new LRUCache<string, { failures: number; breaches: number }>({ max: 10_000 });

  /** Says why the parser must now be paused, if it must. The cause holds nothing of the files. */
  note(key: string, failure: Failure | undefined): string | undefined {
    const before = this.streaks.get(key) ?? { failures: 0, breaches: 0 };
    this.streaks.delete(key);
    if (!failure) return undefined;
    const [failures, breaches] = [before.failures + 1, before.breaches + Number(isBreach(failure))];
    if (failures >= LIMITS.parserFailuresInARow || breaches >= LIMITS.parserBreachesInARow)
      return `${failures} files failed in a row; on the last it ${CAUSES[failure.kind]}`;
    this.streaks.set(key, { failures, breaches });
    return undefined;
  }
}

export async function pausedParsers({
  store,
  grant,
}: {
  store: Store;
  grant: DeploymentGrant;
}): Promise<Finding[]> {
  const pauses = await store.parsers(grant).pauses();
  return Array.from(
    Map.groupBy(pauses, ({ tenantId }) => tenantId),
    ([tenantId, own]) => ({
      rule: 'parser-paused',
      tenantId,
      detail: `${own.map(({ parserId, version, cause }) => `${parserId} ${version}: ${cause}.`).join(' ')} Resume or revoke it under Parsers.`,
    }),
  );
}
