// What happens before the server opens its database: it never starts empty over a backup or a journal.

import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { countTenants } from '@/server/core/access';
import { messageOf, Refusal, StartupError } from '@/server/core/errors';
import type { JournalHead } from '@/server/core/journal-entry';
import type { Settings } from '@/server/core/settings';
import type { Engine } from '@/server/store/engines/engine';
import { loaderOf } from '@/server/store/loader';
import { noteStore } from '@/server/store/notes';
import { probeDatabase, shownAddress } from '@/server/store/probe';
import { replacementFor, withServersOut } from '@/server/store/replacement';
import { backupIdAt } from './archive';
import type { JournalReader } from './journal-reader';
import { newOwner, ownersOf } from './owned-target';
import type { Progress } from './progress';
import { type RebuildRequest, rebuildAll } from './rebuild-all';
import type { Vault } from './vault';

const LOOK_AGAIN_MS = 2000;
const FAULTS: Record<string, string> = { missing: 'is missing', empty: 'is empty', damaged: 'is corrupt' };

type RecoveryRequest = Pick<RebuildRequest, 'backup' | 'skipGaps'> & { isPreview?: boolean };

const isUsable = async (settings: Settings) => !FAULTS[(await probeDatabase(settings)).state];

/** Resolves when this process has restored the database, or another replica has. */
export async function untilRestored(settings: Settings, restoredHere: Promise<void>) {
  if (!settings.postgresUrl) return restoredHere;
  const isRestored = () =>
    Promise.race([restoredHere.then(() => true), sleep(LOOK_AGAIN_MS).then(() => isUsable(settings))]);
  while (!(await isRestored().catch(() => false)));
}

/** Why the database has to be restored before the server can start, or undefined. */
export async function recoveryCause(settings: Settings, { archive, journal, localJournal }: Vault) {
  const fault = FAULTS[(await probeDatabase(settings)).state];
  if (!fault) return undefined;
  const hasHistory = async () =>
    (await localJournal.streams()).length + (await journal.streams()).length + (await archive.list()).length >
    0;
  const isRestorable = await hasHistory().catch((error) => {
    throw new StartupError(
      `The database ${fault}, and ${archive.target.location} cannot be asked for backups: ${messageOf(error)}.`,
    );
  });
  // Another replica may have made the first start meanwhile.
  if (isRestorable && settings.postgresUrl && (await isUsable(settings))) return undefined;
  if (isRestorable) return `The database ${shownAddress(settings)} ${fault}`;
  if (fault === 'is corrupt')
    throw new StartupError(
      `The database ${shownAddress(settings)} is corrupt, and there is no backup or journal. Move it away to start empty.`,
    );
  return undefined;
}

/** The two journals are read as one, so entries of the same number have to be the same entry. */
async function requireOneHistory({ localJournal, shippedJournal, local }: Vault) {
  if (!shippedJournal) return;
  // What cannot be read is left to the rebuild to explain.
  const headsOf = (journal: JournalReader) => journal.heads().catch(() => new Map<string, JournalHead>());
  const shipped = await headsOf(shippedJournal);
  for (const [stream, head] of await headsOf(localJournal)) {
    const seq = Math.min(head.seq, shipped.get(stream)?.seq ?? 0);
    if (seq === 0) continue;
    const [ours, theirs] = await Promise.all(
      [localJournal, shippedJournal].map((journal) => journal.entry(stream, seq).catch(() => undefined)),
    );
    if (ours && theirs && ours.at !== theirs.at)
      throw new Refusal(
        'CONFLICT',
        `The journal in ${local.target.location} holds another history than the backup target. Restore into a new home, or set BULKHEAD_BACKUP_URL to this deployment's own target. Nothing was changed.`,
      );
  }
}

async function fillDatabase(
  engine: Engine,
  vault: Vault,
  request: RecoveryRequest,
  progress: Progress,
  acknowledged: Map<string, number>,
) {
  const { tenants, account } = await rebuildAll(vault, loaderOf(engine), request, progress, {
    atLeast: acknowledged,
  });
  if (tenants.length === 0)
    throw new Refusal(
      'CONFLICT',
      `There is no whole backup at ${vault.archive.target.location}, and no journal. Nothing was changed.`,
    );
  const counts = { tenants: countTenants(tenants.map(({ stream }) => stream)), memories: 0, chunks: 0 };
  for (const rebuild of tenants) {
    const { kb, memory } = await rebuild.finish();
    counts.chunks += kb;
    counts.memories += memory;
  }
  await newOwner(noteStore(engine), await ownersOf(vault.archive.target));
  return { ...counts, ...account() };
}

async function replaceDatabase(
  settings: Settings,
  vault: Vault,
  request: RecoveryRequest,
  progress: Progress,
) {
  await requireOneHistory(vault);
  const replacement = replacementFor(settings);
  await replacement.discard();
  try {
    const { acknowledged } = await probeDatabase(settings);
    const engine = await replacement.open();
    const report = await fillDatabase(engine, vault, request, progress, acknowledged).finally(engine.close);
    if (request.isPreview) return report;

    await rm(join(settings.home, 'index'), { recursive: true, force: true });
    await replacement.install(backupIdAt(new Date()));
    return report;
  } finally {
    await replacement.discard();
  }
}

/** Builds a new database from backups and the journal. It takes the old one's place only when it is whole. */
export const recoverDatabase = (
  settings: Settings,
  vault: Vault,
  request: RecoveryRequest,
  progress: Progress,
) => withServersOut(settings, () => replaceDatabase(settings, vault, request, progress));
