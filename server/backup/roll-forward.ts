import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import { messageOf, StartupError } from '@/server/core/errors';
import type { DeploymentGrant } from '@/server/core/grant';
import type { JournalHead } from '@/server/core/journal-entry';
import { JournalInTarget } from '@/server/store/journal-in-target';
import type { Store } from '@/server/store/store';
import { backedUpSeqs } from './bases';
import type { JournalReader } from './journal-reader';
import { Progress } from './progress';
import { Rebuild } from './rebuild';
import type { Vault } from './vault';

const deploymentFirst = ([one]: [string, unknown], [other]: [string, unknown]) =>
  Number(other === DEPLOYMENT_CHAIN) - Number(one === DEPLOYMENT_CHAIN);

/** Throws if the database has given other changes the numbers that the target already has. */
async function requireSameHistory(
  reader: JournalReader,
  journal: JournalInTarget,
  heads: Map<string, JournalHead>,
) {
  for (const [stream, head] of heads) {
    const own = await journal.lastWaiting(stream, head.seq);
    const theirs = own && (await reader.entries(stream, own.seq - 1).next()).value;
    if (own && theirs?.seq === own.seq && theirs.at !== own.at)
      throw new Error(
        'The target holds another history than this database, so nothing is shipped over it. Set a new BULKHEAD_BACKUP_URL, or restore from the target into a new database.',
      );
  }
  return heads;
}

/** For a target that could not be asked at start. Throws if it has come further than the database. */
async function requireNoLaterJournal(
  { journal, shippedJournal = journal }: Vault,
  ownSeqs: () => Promise<Map<string, number>>,
) {
  const [heads, seqs] = [await shippedJournal.heads(), await ownSeqs()];
  if ([...heads].every(([stream, { seq }]) => seq <= (seqs.get(stream) ?? 0))) return;
  throw new Error(
    'The target holds a later journal than this database started with, so nothing is shipped over it. Restore from the target into a new home or database.',
  );
}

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
  const inTarget = journal instanceof JournalInTarget ? journal : undefined;
  const localHeads = new Map(journal?.heads);
  const lacking = (await loader.journalledSeqs()).filter(
    ({ stream, seq }) => seq > (localHeads.get(stream)?.seq ?? 0),
  );
  if (!inTarget) await journal?.flush();
  const headsInTarget = async () =>
    inTarget
      ? requireSameHistory(vault.journal, inTarget, await vault.journal.heads())
      : vault.shippedJournal?.heads();
  const shipped = await headsInTarget().catch((error) => {
    say(
      `The journal in ${vault.archive.target.location} cannot be used (${messageOf(error)}). It is compared before anything is shipped.`,
    );
    return null;
  });
  if (inTarget && shipped) await inTarget.adopt(shipped);
  else if (inTarget)
    inTarget.check = () =>
      requireNoLaterJournal(vault, loader.seqs).then(async () => void (await headsInTarget()));
  const heads = new Map(journal?.heads);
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
  if (journal && unshipped.length > 0 && shipped !== null) {
    const backedUp = backedUpSeqs(await vault.archive.list().catch(() => []));
    journal.hasLostSegment = unshipped.some(({ stream, seq }) => seq > (backedUp.get(stream) ?? 0));
  }
  const seqs = shipped === null ? await loader.seqs() : undefined;
  return { checkTarget: async () => seqs && requireNoLaterJournal(vault, async () => seqs) };
}
