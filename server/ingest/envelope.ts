import { isPlainObject } from 'es-toolkit';
import { z } from 'zod';
import { Refusal } from '@/server/core/errors';
import { LIMITS } from '@/server/core/limits';
import { plainText, sourcePath } from '@/server/core/names';
import { skipWarning } from '@/server/core/push-report';

const loose = (description: string) => z.unknown().optional().describe(description);

/** Loose on purpose: claims are checked before shapes, and a bad part gets a coded error of its own. */
export const envelopeSchema = z.object({
  tenantId: loose("A string. A claim, which has to equal the caller's tenant."),
  repoSlug: loose('A string: the repo of entries that name none.'),
  visibility: loose('"team" (default) or "private".'),
  originAgentIdentity: loose('A claim. The server always stamps the caller.'),
  files: loose(
    'An array of raw files {sourcePath, content}, parsed-chunk-v1 records, or {sourcePath, parsedChunks}. ' +
      'A PDF or DOCX file is raw, with "encoding": "base64". Each replaces what is stored at its path.',
  ),
  deleted: loose('An array of {sourcePath, repoSlug?}: paths to remove.'),
  manifestSnapshot: loose('{repoSlug?, pathsAfterPush: string[]}: removes every other path of the repo.'),
  skipped: loose('An array of {sourcePath, reason}: what the sender left out, for the push history.'),
  baseRevision: loose('A string: the revision that this push builds on.'),
  headRevision: loose('A string: the revision after this push.'),
});

export type Envelope = z.infer<typeof envelopeSchema>;
export type Sent = Record<string, unknown>;

export const asObject = (value: unknown): Sent => (isPlainObject(value) ? value : {});
export const asArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export type Entry =
  | { form: 'records'; sent: Sent; records: unknown[] }
  | { form: 'raw'; sent: Sent }
  | { form: 'none'; sent: Sent };

/** An entry takes the first form that fits. */
function classify(value: unknown): Entry {
  const sent = asObject(value);
  if (sent.schemaVersion === '1.0.0') return { form: 'records', sent, records: [sent] };
  const records = sent.parsedChunks ?? sent.chunks;
  if (Array.isArray(records)) return { form: 'records', sent, records };
  return { form: typeof sent.content === 'string' ? 'raw' : 'none', sent };
}

export function refuseAbove(limit: number, count: number, things: string) {
  if (count <= limit) return;
  const [has, most] = [count, limit].map((number) => number.toLocaleString('en'));
  throw new Refusal(
    'PAYLOAD_TOO_LARGE',
    `This push has ${has} ${things}; the limit is ${most}. Send it in parts.`,
  );
}

export function entriesOf({ files, deleted }: Envelope): Entry[] {
  refuseAbove(LIMITS.entriesPerPush, asArray(files).length, 'entries in files');
  refuseAbove(LIMITS.entriesPerPush, asArray(deleted).length, 'entries in deleted');
  const entries = asArray(files).map(classify);
  const records = entries.reduce(
    (sum, entry) => sum + (entry.form === 'records' ? entry.records.length : 0),
    0,
  );
  refuseAbove(LIMITS.recordsPerPush, records, 'records');
  return entries;
}

/** The entry itself, and the records that it wraps. */
export const partsOf = (entry: Entry): Sent[] =>
  entry.form === 'records' && entry.records[0] !== entry.sent
    ? [entry.sent, ...entry.records.map(asObject)]
    : [entry.sent];

const skip = z.object({ sourcePath, reason: plainText(200) });

export const skippedBySender = ({ skipped }: Envelope) =>
  asArray(skipped)
    .slice(0, LIMITS.entriesPerPush)
    .flatMap((sent) => skip.safeParse(sent).data ?? [])
    .map(({ sourcePath, reason }) => skipWarning(reason, { sourcePath }));
