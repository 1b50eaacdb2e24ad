// Two databases that wrote to one target would overwrite each other's journal, so the target names its owner.

import { Readable } from 'node:stream';
import { Refusal } from '@/server/core/errors';
import { randomId } from '@/server/core/ids';
import { DAY_MS } from '@/server/core/time';
import type { Notes } from '@/server/store/notes';
import type { Target } from './target';

/** It holds one empty object, named by the owner's id. */
const OWNER_FOLDER = 'owner';
const OWNER_ID = /^database_[\w-]+$/;
const NOTE = 'the id by which a backup target knows this database';
const FOR_GOOD_MS = 1000 * 365 * DAY_MS;
const FRESH_MS = 1000;

/** No backup holds it, so a restored database is a new owner. That one `replaces` the owner whose backups it is from. */
export interface Owner {
  id: string;
  replaces: string[];
}

export const ownersOf = async (target: Target) =>
  (await target.list(OWNER_FOLDER)).filter((name) => OWNER_ID.test(name));

export async function storedOwner(notes: Notes): Promise<Owner | undefined> {
  const note = await notes.get(NOTE);
  return note === undefined ? undefined : JSON.parse(note);
}

export async function newOwner(notes: Notes, replaces: string[]): Promise<Owner> {
  const owner = { id: randomId('database'), replaces };
  await notes.set(NOTE, JSON.stringify(owner), FOR_GOOD_MS);
  return owner;
}

export class ForeignTarget extends Refusal {
  constructor({ location }: Target) {
    super(
      'CONFLICT',
      `The backup target ${location} belongs to another database: another deployment's, or one that was restored from this target. Give this deployment a BULKHEAD_BACKUP_URL of its own, or run "bulkhead restore --latest --yes" with a new home and database.`,
    );
  }
}

export const isAnothers = (named: string[], owner: Owner | undefined) =>
  named.some((id) => id !== owner?.id && !owner?.replaces.includes(id));

/** Gives the owners that the target names now. */
async function requireOwn(target: Target, owner: Owner) {
  const named = await ownersOf(target);
  if (isAnothers(named, owner)) throw new ForeignTarget(target);
  return named;
}

async function claim(target: Target, owner: Owner) {
  const named = await requireOwn(target, owner);
  if (!named.includes(owner.id)) await target.put(`${OWNER_FOLDER}/${owner.id}`, Readable.from([]));
  for (const id of named) if (id !== owner.id) await target.remove(`${OWNER_FOLDER}/${id}`);
}

/** A target that is changed only while it is this database's. That is asked again and again, since a restore elsewhere takes it over. */
export function ownedTarget(target: Target) {
  let owner: Owner | undefined;
  let claiming: Promise<void> | undefined;
  let claimedAt = -Infinity;

  async function claimUnlessFresh() {
    if (!owner) throw new Error('The backup target has not been claimed.');
    if (performance.now() - claimedAt < FRESH_MS) return;
    claiming ??= claim(target, owner)
      .then(() => {
        claimedAt = performance.now();
      })
      .finally(() => {
        claiming = undefined;
      });
    await claiming;
  }

  return {
    ...target,

    /** Throws if the target is another's, or cannot be asked. An unused one stays free until the first write. */
    async claimFor(database: Owner) {
      owner = database;
      await requireOwn(target, owner);
      if (owner.replaces.length > 0) await claimUnlessFresh().catch(() => {});
    },

    async put(key: string, body: Readable) {
      // Whoever reads the body hears of its error. Until then it would be an uncaught one.
      body.on('error', () => {});
      await claimUnlessFresh().catch((error) => {
        body.destroy();
        throw error;
      });
      await target.put(key, body);
    },

    async remove(key: string) {
      await claimUnlessFresh();
      await target.remove(key);
    },
  };
}
