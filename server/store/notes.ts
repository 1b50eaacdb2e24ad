import { sha256 } from '@/server/core/ids';
import { fromNow } from '@/server/core/time';
import type { Database } from './database';

const LANE = 'all notes';

/** Small facts that every replica has to see. None is content, and none is backed up. */
export function noteStore({ read, write }: Database) {
  // Keys may name a repo, which must not outlast its tenant's erasure.
  const where = (name: string) => ({ key: sha256(name) });
  return {
    async get(name: string) {
      const note = await read.note.findUnique({ where: where(name) });
      return note && note.expiresAt > new Date() ? note.value : undefined;
    },

    async set(name: string, value: string, keepMs: number) {
      const update = { value, expiresAt: fromNow(keepMs) };
      const create = { ...where(name), ...update };
      await write((sql) => sql.note.upsert({ where: where(name), create, update }), LANE);
    },

    remove: (name: string) => write((sql) => sql.note.deleteMany({ where: where(name) }), LANE),

    async dropExpired() {
      const expired = { where: { expiresAt: { lt: new Date() } } };
      if (await read.note.findFirst(expired)) await write((sql) => sql.note.deleteMany(expired), LANE);
    },
  };
}

export type Notes = ReturnType<typeof noteStore>;
