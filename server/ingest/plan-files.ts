import { type FileKey, keyOfFile } from '@/server/core/chunk';
import { sha256 } from '@/server/core/ids';
import { LIMITS } from '@/server/core/limits';
import { sourcePath as pathSchema, repoSlug as repoSlugSchema } from '@/server/core/names';
import type { PushError } from '@/server/core/push-report';
import { type Stamp, widensClaim } from '@/server/core/stamp';
import { printableJson } from '@/server/core/storable';
import { asObject, type Entry, partsOf, type Sent } from './envelope';

/** A raw entry or a record, not yet validated, with its place in the envelope. */
export interface Piece {
  form: 'raw' | 'record';
  sent: Sent;
  fileIndex: number;
  chunkIndex: number;
}

/** All that one push says about one path. It is stored whole or not at all. */
export interface PlannedFile extends FileKey {
  pieces: Piece[];
  /** Part of it has already been refused, so its old version stays. */
  spoiled: boolean;
}

const textOr = (value: unknown, fallback: string) => (typeof value === 'string' ? value : fallback);

export const isStorable = ({ repoSlug, sourcePath }: FileKey) =>
  repoSlugSchema.safeParse(repoSlug).success && pathSchema.safeParse(sourcePath).success;

/** One character past each limit, so that a name which is too long stays so. */
const clipped = ({ repoSlug, sourcePath }: FileKey) => ({
  repoSlug: repoSlug.slice(0, LIMITS.repoSlugCharacters + 1),
  sourcePath: sourcePath.slice(0, LIMITS.pathCharacters + 1),
});

/** A file whose name cannot be stored is refused when its pieces are validated. Until then its name goes into queries. */
const newFile = (key: FileKey): PlannedFile =>
  isStorable(key)
    ? { ...key, pieces: [], spoiled: false }
    : { ...printableJson(clipped(key)), pieces: [], spoiled: true };

/** The claims have been judged and recorded by now; from here on only the stamp counts. */
function underStamp(stamp: Stamp, { visibility, originAgentIdentity, ...sent }: Sent): Sent {
  return sent.tenantId === undefined || sent.tenantId === null ? sent : { ...sent, tenantId: stamp.tenantId };
}

/** Sorts a push's entries by path. */
export function planFiles(
  entries: Entry[],
  stamp: Stamp,
  defaultRepo: string,
  fail: (error: PushError) => void,
) {
  const files = new Map<string, PlannedFile>();
  function fileAt(sent: Sent, fallback: FileKey) {
    const key = {
      repoSlug: textOr(sent.repoSlug, fallback.repoSlug),
      sourcePath: textOr(sent.sourcePath, fallback.sourcePath),
    };
    const id = keyOfFile(clipped(key));
    const file = files.get(id) ?? newFile(key);
    files.set(id, file);
    return file;
  }

  for (const [fileIndex, entry] of entries.entries()) {
    const { sent } = entry;
    const own = { repoSlug: textOr(sent.repoSlug, defaultRepo), sourcePath: textOr(sent.sourcePath, '') };
    const touched = new Set<PlannedFile>();
    const add = (form: Piece['form'], part: Sent, chunkIndex: number) => {
      const file = fileAt(part, own);
      file.pieces.push({ form, sent: underStamp(stamp, part), fileIndex, chunkIndex });
      touched.add(file);
    };
    const refuse = (code: PushError['code'], reason: string) => {
      for (const file of touched) file.spoiled = true;
      const sourcePath = own.sourcePath.slice(0, 200);
      fail({
        code,
        message: `files[${fileIndex}]${sourcePath && ` (${sourcePath})`} ${reason}`,
        details: { fileIndex, sourcePath },
      });
    };

    if (entry.form === 'raw') {
      const sourcePath = sent.sourcePath ?? `inline-${sha256(String(sent.content)).slice(0, 16)}.txt`;
      add('raw', { ...sent, sourcePath, repoSlug: sent.repoSlug ?? defaultRepo }, 0);
    } else if (entry.form === 'records' && entry.records.length > 0) {
      for (const [chunkIndex, record] of entry.records.entries()) add('record', asObject(record), chunkIndex);
    } else {
      // An empty list of records empties its path.
      if (isStorable(own)) touched.add(fileAt(own, own));
      if (entry.form === 'none') {
        refuse(
          'KB_FILE_PAYLOAD_INVALID',
          'needs content (a string), parsedChunks (an array) or schemaVersion "1.0.0".',
        );
      } else if (touched.size === 0) {
        refuse('KB_FILE_PAYLOAD_INVALID', 'has no records and no valid sourcePath and repoSlug.');
      }
    }
    if (partsOf(entry).some((part) => widensClaim(stamp, part.visibility))) {
      refuse(
        'KB_TENANT_SPOOF_REJECTED',
        'asks for another visibility than the push has, so it was not stored. Send it with "visibility": "private" on the envelope.',
      );
    }
  }
  return [...files.values()];
}
