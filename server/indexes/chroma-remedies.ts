import { MINUTE_MS } from '@/server/core/time';

const REMEDIES = ['restart', 'restart', 'wipe'] as const;
/** Indexing tries again well within this, so a longer quiet means that the remedy worked. */
const CURED_AFTER_MS = MINUTE_MS;
const PAUSE_WHEN_NONE_WORKS_MS = 10 * MINUTE_MS;

/**
 * What to do about a Chroma that runs but fails to write. After a full disk its database can stay locked until it
 * is restarted, and files that it left half written are mended only by rebuilding them.
 */
export class Remedies {
  private hasFailed = false;
  private tried = 0;
  private lastTriedAt = Number.NEGATIVE_INFINITY;

  noteFailedWrite() {
    this.hasFailed = true;
  }

  /** That explains the failures, so they do not count against Chroma's files. */
  noteFullDisk() {
    this.tried = 0;
  }

  noteFreshProcess() {
    this.hasFailed = false;
  }

  next(now = performance.now()) {
    if (!this.hasFailed) return undefined;
    const quietMs = this.tried < REMEDIES.length ? CURED_AFTER_MS : PAUSE_WHEN_NONE_WORKS_MS;
    if (now - this.lastTriedAt > quietMs) this.tried = 0;
    const remedy = REMEDIES[this.tried];
    if (!remedy) return undefined;
    this.tried += 1;
    this.lastTriedAt = now;
    return remedy;
  }
}
