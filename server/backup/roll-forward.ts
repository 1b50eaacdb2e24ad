import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import { messageOf, StartupError } from '@/server/core/errors';
import type { DeploymentGrant } from '@/server/core/grant';
import type { Store } from '@/server/store/store';
import { backedUpSeqs } from './bases';
import { ForeignTarget, newOwner, storedOwner } from './owned-target';
import { Progress } from './progress';
import { Rebuild } from './rebuild';
import type { Vault } from './vault';

const deploymentFirst = ([one]: [string, unknown], [other]: [string, unknown]) =>
  Number(other === DEPLOYMENT_CHAIN) - Number(one === DEPLOYMENT_CHAIN);

/**
 * Run at start. A database or a whole home that was put back from an older copy lacks revocations and memories,
 * which the journal or its shipped copy still has. A journal that lacks what the database has is marked as lost.
 */
export async function rollForward(
  store: Store,
  vault: Vault,
  grant: DeploymentGrant,
  say: (line: string) => void,
) {
  const loader = store.loader(grant);
  const { journal } = store;
  if (!journal) return;
  const localHeads = new Map(journal.heads);
  const lacking = (await loader.journalledSeqs()).filter(
    ({ stream, seq }) => seq > (localHeads.get(stream)?.seq ?? 0),
  );
  await journal.tidy();
  const owner = (await storedOwner(store.notes)) ?? (await newOwner(store.notes, []));
  const meeting = vault.claimFor(owner).then(() => journal.meetTarget());
  const shipped = await meeting.catch((error) => {
    if (error instanceof ForeignTarget) throw new StartupError(error.message);
    say(
      `The journal in ${vault.archive.target.location} cannot be used (${messageOf(error)}). It is compared before anything is shipped.`,
    );
    return null;
  });
  const heads = new Map(journal.heads);
  for (const [stream, head] of shipped ?? [])
    if (head.seq > (heads.get(stream)?.seq ?? 0)) heads.set(stream, head);

  let replayed = 0;
  for (const [stream, head] of [...heads].sort(deploymentFirst)) {
    const seq = await loader.seqOf(stream);
    if (head.seq <= seq || (await loader.statusOf(stream)) === 'deleted') continue;
    // Only the ledger is gone. Replaying from the start would undo later pushes.
    if (seq === 0 && (await loader.hasHistory(stream))) {
      await loader.replay(stream, [], head);
      continue;
    }
    await loader.dropSessionsAndLinks();
    const rebuild = new Rebuild(
      loader,
      shipped ? vault.journal : vault.localJournal,
      stream,
      {},
      new Progress(),
    );
    rebuild.startAt(seq);
    await rebuild.catchUp(head.seq).catch((error) => {
      throw new StartupError(
        `The database is older than the journal and cannot catch up (${messageOf(error).split('.')[0]}). Run "bulkhead restore --latest --yes".`,
      );
    });
    if (stream !== DEPLOYMENT_CHAIN) await rebuild.finish();
    replayed += rebuild.replayed;
  }
  if (replayed > 0)
    say(
      `The database was older than the journal: ${replayed} entries were replayed, and everyone has to sign in again.`,
    );

  const unshipped = lacking.filter(({ stream, seq }) => seq > (shipped?.get(stream)?.seq ?? 0));
  if (unshipped.length > 0 && shipped !== null) {
    const backedUp = backedUpSeqs(await vault.archive.list().catch(() => []));
    journal.hasLostSegment ||= unshipped.some(({ stream, seq }) => seq > (backedUp.get(stream) ?? 0));
  }
  if (!shipped) await journal.distrustTarget();
}
