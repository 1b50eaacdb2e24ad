import { mkdir, mkdtempDisposable, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Settings } from '@/server/core/settings';
import { openScratch, type Scratch } from '@/server/store/loader';
import { Archive } from './archive';
import { cipherOf } from './cipher';
import { JournalReader } from './journal-reader';
import { type Owner, ownedTarget } from './owned-target';
import { s3Target } from './s3-target';
import { folderTarget } from './target';

export const JOURNAL_FOLDER = 'journal';

export const isS3 = (location: string) => location.startsWith('s3://');

export async function openArchive({ home, backups: { url = join(home, 'backups'), ageKey } }: Settings) {
  return new Archive(isS3(url) ? await s3Target(url) : folderTarget(url), await cipherOf(ageKey));
}

/** All that a restore draws on: the backups, the journal, and room to work in. It empties that room. */
export async function openVault(settings: Settings) {
  const { home, backups } = settings;
  const { target: anyones, cipher } = await openArchive(settings);
  // The default target is in the home, which one server has to itself.
  const owned = backups.url ? ownedTarget(anyones) : undefined;
  const archive = new Archive(owned ?? anyones, cipher);
  const local = { target: folderTarget(home), folder: JOURNAL_FOLDER };
  // The default target is on the journal's own disk, where a copy would protect nothing.
  const shipped = owned && { target: owned, folder: JOURNAL_FOLDER };
  const scratchFolder = join(home, 'scratch');
  await rm(scratchFolder, { recursive: true, force: true });

  return {
    archive,
    claimFor: async (owner: Owner) => owned?.claimFor(owner),
    local,
    shipped,
    journal: new JournalReader(shipped ? [local, shipped] : [local], cipher),
    shippedJournal: shipped && new JournalReader([shipped], cipher),
    localJournal: new JournalReader([local], cipher),

    async withScratch<Result>(work: (scratch: Scratch) => Promise<Result>): Promise<Result> {
      await mkdir(scratchFolder, { recursive: true, mode: 0o700 });
      await using folder = await mkdtempDisposable(join(scratchFolder, 'scratch_'));
      const scratch = openScratch(join(folder.path, 'scratch.db'));
      return await work(scratch).finally(scratch.close);
    },
  };
}

export type Vault = Awaited<ReturnType<typeof openVault>>;
