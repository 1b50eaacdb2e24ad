import { z } from 'zod';

export const ERROR_CODES = [
  'KB_INGEST_TENANT_MISMATCH',
  'KB_TENANT_SPOOF_REJECTED',
  'KB_INGEST_FILES_INVALID',
  'KB_FILE_PAYLOAD_INVALID',
  'KB_PARSER_NOT_REGISTERED',
  'KB_FILE_PARSE_FAILED',
  'KB_PARSED_CHUNK_EMBEDDING_REJECTED',
  'KB_PARSED_CHUNK_INVALID',
  'KB_INGEST_INPUT_SIZE_EXCEEDED',
  'KB_DELETE_SIGNAL_INVALID',
  'KB_TOMBSTONE_INVALID',
  'KB_MANIFEST_INVALID',
  'KB_TENANT_MANIFEST_INVALID',
  'KB_TENANT_MANIFEST_WRITE_FAILED',
  'KB_REVISION_BOUNDARY_INVALID',
  'KB_QUOTA_EXCEEDED',
  'KB_DELETIONS_HELD',
  'KB_SYNC_OVERTAKEN',
  'KB_SYNC_OUTDATED',
  'KB_VECTOR_EMBED_FAILED',
  'KB_INGEST_FAILED',
] as const;

export const WARNING_CODES = [
  'KB_STAMP_OVERWRITTEN',
  'KB_FILE_SKIPPED',
  'KB_BASE_REVISION_MISMATCH',
  'KB_SECRET_MASKED',
] as const;

const notice = <const Codes extends readonly string[]>(codes: Codes) =>
  z.object({
    code: z.enum(codes),
    message: z.string(),
    details: z.record(z.string(), z.unknown()).optional(),
  });

const pushError = notice(ERROR_CODES);
const pushWarning = notice(WARNING_CODES);
export type PushError = z.infer<typeof pushError>;
export type PushWarning = z.infer<typeof pushWarning>;

/** What a push has done so far. Counts are chunks unless named otherwise. */
export const pushReport = z.object({
  totalFiles: z.int(),
  seenFiles: z.int(),
  changedFiles: z.int(),
  ingested: z.int(),
  deleted: z.int(),
  skippedOversized: z.int(),
  errorCount: z.int(),
  warningCount: z.int(),
  errors: z.array(pushError),
  warnings: z.array(pushWarning),
  /** The scope's versions between which lie the chunks that this push left for indexing. */
  backlog: z.object({ from: z.int(), to: z.int() }).nullable(),
});
export type PushReport = z.infer<typeof pushReport>;

export const emptyReport = (): PushReport => ({
  totalFiles: 0,
  seenFiles: 0,
  changedFiles: 0,
  ingested: 0,
  deleted: 0,
  skippedOversized: 0,
  errorCount: 0,
  warningCount: 0,
  errors: [],
  warnings: [],
  backlog: null,
});

export const skipWarning = (reason: string, details: { sourcePath: string }): PushWarning => ({
  code: 'KB_FILE_SKIPPED',
  message: `${details.sourcePath} was skipped: ${reason}.`,
  details,
});
