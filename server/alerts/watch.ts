import { SUBSTRATES, type Substrate } from '@/server/core/access';
import type { Finding } from '@/server/core/alerts';
import type { DeploymentGrant, GrantedScope, TenantGrant } from '@/server/core/grant';
import { log } from '@/server/core/log';
import { HOUR_MS } from '@/server/core/time';
import type { Indexer } from '@/server/ingest/indexer';
import { pausedParsers } from '@/server/parsers/pausing';
import {
  backupTrouble,
  lostFiles,
  lowDisk,
  type Surroundings,
  spoofBursts,
  stalledIndexing,
  vanishedFiles,
} from './findings';

interface Parts extends Surroundings {
  indexer: Indexer;
  backgroundGrant(tenantId: string): TenantGrant;
}

/** An event stays on the list this long, so that someone sees it although it needs no action. */
const EVENT_SHOWN_MS = HOUR_MS;

/** These end only once no replica has seen them for a while. */
const SEEN_BY_ONE_REPLICA = /^(disk-low|files-lost|shipping-failed|indexing-stalled)/;

export const indexLost = ({
  tenantId,
  substrate,
}: Pick<GrantedScope, 'tenantId' | 'substrate'>): Finding => ({
  rule: `index-lost:${substrate}`,
  tenantId,
  detail:
    'The vector index did not hold what the database does. It is rebuilt from the database, with no embedding; nothing is lost.',
});

/** Looks for what is wrong, mends what can be mended, and keeps the alerts in step. */
export function createWatch(parts: Parts) {
  const { store, backups, indexer, grant, backgroundGrant } = parts;
  let stalledBefore: Finding[] = [];
  let vanishedBefore: string | undefined;

  /** The indexes still name the lost rows, so they start afresh. If Chroma is down, the next check does that. */
  async function settle(by: DeploymentGrant, tenantId: string, substrate: Substrate) {
    await store.losses(by).settle(tenantId, substrate);
    await indexer.rebuild(backgroundGrant(tenantId), substrate).catch(() => {});
  }

  /** Lost memories stay a shortfall until they are restored. Lost files move to the re-sync board at once. */
  async function lostRows(): Promise<Finding[]> {
    const losses = store.losses(grant);
    const findings: Finding[] = [];
    for (const { tenantId, substrate, acknowledged, held } of await losses.shortfalls()) {
      const detail = `${(acknowledged - held).toLocaleString('en')} of ${acknowledged.toLocaleString('en')} acknowledged records are no longer in the database.`;
      // Settling ends the shortfall, and repos that vanished whole leave no other trace.
      findings.push({ rule: `rows-lost:${substrate}`, tenantId, detail });
      if (substrate === 'memory') continue;
      await settle(grant, tenantId, substrate);
    }
    return findings;
  }

  async function vanished(): Promise<Finding[]> {
    const detail = vanishedFiles(parts);
    if (detail && detail !== vanishedBefore) await backups.backUp(grant, { kind: 'scheduled' });
    vanishedBefore = detail;
    return detail ? [{ rule: 'files-lost', tenantId: null, detail }] : [];
  }

  /** Only what two rounds in a row have seen, so that a restart of Chroma raises nothing. */
  async function lastingStalls() {
    const now = await stalledIndexing(parts);
    const lasting = now.filter(({ rule }) => stalledBefore.some((before) => before.rule === rule));
    stalledBefore = now;
    return lasting;
  }

  return {
    acceptLoss: (by: DeploymentGrant, tenantId: string, substrate: Substrate) =>
      substrate === 'kb' ? store.losses(by).giveUpOnFiles(tenantId) : settle(by, tenantId, substrate),

    async round() {
      await store.journal?.tidy().catch(() => {});
      const findings = await lostRows();
      for (const look of [
        lostFiles,
        backupTrouble,
        spoofBursts,
        pausedParsers,
        lowDisk,
        vanished,
        lastingStalls,
      ])
        findings.push(...(await look(parts)));
      const othersMaySee = (await store.locks.replicas()) > 1;
      const stillShownMs = (rule: string) => {
        if (rule.startsWith('index-lost')) return EVENT_SHOWN_MS;
        return othersMaySee && SEEN_BY_ONE_REPLICA.test(rule) ? 3 * parts.settings.watchMs : -Infinity;
      };
      await store
        .alerts(grant)
        .reconcile(findings, ({ rule, seenAt }) => Date.now() - +seenAt > stillShownMs(rule));
    },

    /** Reads every record in Chroma, so it runs seldom. */
    async checkIndexes() {
      await indexer.survey();
      const short = await store.losses(grant).shortfalls();
      for (const tenantId of await store.indexingOverview.tenantIds()) {
        for (const substrate of SUBSTRATES) {
          // Where SQL has lost rows, it is not the index that is wrong.
          if (short.some((loss) => loss.tenantId === tenantId && loss.substrate === substrate)) continue;
          const found = await indexer.check(backgroundGrant(tenantId), substrate);
          if (found.missing + found.falseStamps === 0) continue;
          log.warn(
            { tenantId, substrate, missing: found.missing, falseStamps: found.falseStamps },
            'The vector index differs from the database; rebuilding it',
          );
          await store.alerts(grant).raise(indexLost({ tenantId, substrate }));
          await indexer.rebuild(backgroundGrant(tenantId), substrate);
        }
      }
    },
  };
}
