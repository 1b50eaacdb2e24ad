import { sha256 } from '@/server/core/ids';
import type { WindowSpec } from '@/server/embedding/embedder';

/** Raise it when chunking changes, so that unchanged files are cut again on their next push. */
const CHUNKING_VERSION = 1;

interface Circumstances {
  window: WindowSpec;
  parserDigest: string | undefined;
  batchRevision?: string | null;
  addsTo?: string | null;
}

/** Of all that decides a file's chunks, so that an unchanged file is neither sent nor parsed again. */
export const fileDigest = (
  { window, parserDigest, batchRevision, addsTo }: Circumstances,
  entryHashes: string[],
) =>
  sha256(
    JSON.stringify([
      CHUNKING_VERSION,
      window.tokens,
      window.tokenizerFolder !== null,
      parserDigest,
      batchRevision,
      addsTo,
      entryHashes,
    ]),
  );
