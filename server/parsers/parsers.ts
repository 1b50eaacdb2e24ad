import type { DeploymentGrant, TenantGrant } from '@/server/core/grant';
import type { Store } from '@/server/store/store';
import { dryRun } from './dry-run';
import { Lanes } from './lanes';
import type { Failure } from './output';
import { pausedParsers, Streaks } from './pausing';

/** Reviews share one turn. No tenant's slug has a space. */
const REVIEWERS = 'dry runs';

/** All that runs plug-in parsers. `ownGrant` raises the alerts. */
export function createParsers(store: Store, ownGrant: DeploymentGrant) {
  const lanes = new Lanes();
  const streaks = new Streaks();

  /** Pauses the parser if it has failed too often. */
  async function noteOutcome({ tenantId }: TenantGrant, versionId: string, failure: Failure | undefined) {
    const cause = streaks.note(`${tenantId} ${versionId}`, failure);
    if (!cause) return;
    await store.parsers(ownGrant).pause(versionId, tenantId, cause);
    for (const finding of await pausedParsers({ store, grant: ownGrant }))
      await store.alerts(ownGrant).raise(finding);
  }

  return {
    lanes,
    noteOutcome,

    async dryRun(grant: DeploymentGrant, id: string) {
      const parser = await store.parsers(grant).review(id);
      return dryRun(parser, parser.tenantId ?? 'example', (task) =>
        lanes.take(REVIEWERS, (run) => run(task)),
      );
    },

    close: () => lanes.close(),
  };
}

export type Parsers = ReturnType<typeof createParsers>;
