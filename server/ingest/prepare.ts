import { type PreparedChunk, textToEmbed } from '@/server/core/chunk';
import { messageOf } from '@/server/core/errors';
import { chunkId, sha256 } from '@/server/core/ids';
import { LIMITS } from '@/server/core/limits';
import { type PushError, type PushWarning, skipWarning } from '@/server/core/push-report';
import type { TokenWindow } from '@/server/core/split';
import { storableClassName } from '@/server/core/storable';
import { storableText } from '@/server/core/text';
import { type CutRecord, PieceError, recordsOf } from './piece-records';
import type { PlannedFile } from './plan-files';

/** With any error, none of the file is stored. */
export interface Preparation {
  chunks: PreparedChunk[];
  errors: PushError[];
  warnings: PushWarning[];
}

const MAX_ERRORS_PER_FILE = 20;
const MAX_WARNINGS_PER_FILE = 100;

class TooManyChunks extends PieceError {
  constructor() {
    super('KB_INGEST_INPUT_SIZE_EXCEEDED', `the file gives more than ${LIMITS.chunksPerFile} chunks`);
  }
}

function secretWarning(rule: string, place: number | string, details: { sourcePath: string }): PushWarning {
  const isLine = typeof place === 'number';
  return {
    code: 'KB_SECRET_MASKED',
    message: `${details.sourcePath}${isLine ? `:${place}` : `, in ${place},`} holds a secret (${rule}). It was masked; revoke it if it is real.`,
    details: { ...details, rule, ...(isLine && { line: place }) },
  };
}

/** The ID covers the record as it was sent, less its secrets; what is stored is made safe for any database. */
function toChunk(tenantId: string, record: CutRecord): PreparedChunk {
  const { schemaVersion, rootKind, parserId, parserVersion, hashInputs, customMeta, defines } = record;
  const content = storableText(record.content);
  const name = storableText(record.name);
  return {
    id: chunkId({ tenantId, repoSlug: record.repoSlug }, record),
    kind: storableText(record.kind),
    name,
    lineStart: record.line_start ?? null,
    lineEnd: record.line_end ?? null,
    className: storableClassName(record.className),
    extends: storableClassName(record.extends),
    content,
    textHash: sha256(textToEmbed({ name, content })),
    byteCount: Buffer.byteLength(content),
    details: JSON.stringify({
      schemaVersion,
      rootKind,
      parserId,
      parserVersion,
      hashInputs,
      customMeta,
      defines,
    }),
  };
}

/** Validates, cuts and hashes all that a push says about one path. */
export async function prepareFile(
  file: PlannedFile,
  tenantId: string,
  window: TokenWindow,
): Promise<Preparation> {
  const chunks = new Map<string, PreparedChunk>();
  const errors: PushError[] = [];
  const warnings: PushWarning[] = [];
  const sourcePath = file.sourcePath.slice(0, LIMITS.pathCharacters);
  const firstRaw = file.pieces.find(({ form }) => form === 'raw');

  for (const piece of file.pieces) {
    const { form, fileIndex, chunkIndex } = piece;
    const details = { fileIndex, ...(form === 'record' && { chunkIndex }), sourcePath };
    const onSkip = (reason: string) => warnings.push(skipWarning(reason, details));
    const onSecret = (rule: string, place: number | string) =>
      warnings.length < MAX_WARNINGS_PER_FILE && warnings.push(secretWarning(rule, place, details));
    try {
      if (file.pieces.length > LIMITS.chunksPerFile) throw new TooManyChunks();
      if (form === 'raw' && piece.sent.content !== firstRaw?.sent.content) {
        throw new PieceError(
          'KB_FILE_PAYLOAD_INVALID',
          `sourcePath: files[${firstRaw?.fileIndex}] has the same path and other content`,
        );
      }
      for (const record of await recordsOf(piece, { tenantId, window, onSkip, onSecret })) {
        const chunk = toChunk(tenantId, record);
        if ((chunks.get(chunk.id) ?? chunk).textHash !== chunk.textHash) {
          throw new PieceError(
            'KB_PARSED_CHUNK_INVALID',
            'hashInputs: another record with other content has the same ID; add "content"',
          );
        }
        if (chunks.set(chunk.id, chunk).size > LIMITS.chunksPerFile) throw new TooManyChunks();
      }
    } catch (error) {
      const fault =
        error instanceof PieceError
          ? error
          : new PieceError('KB_FILE_PARSE_FAILED', `it could not be parsed (${messageOf(error)})`);
      const place = `files[${fileIndex}]${form === 'record' ? `, record ${chunkIndex}` : ''}${sourcePath && ` (${sourcePath})`}`;
      errors.push({
        code: fault.code,
        message: `${place}: ${fault.message}`,
        details: { ...details, ...fault.details },
      });
      if (errors.length === MAX_ERRORS_PER_FILE || fault instanceof TooManyChunks) break;
    }
  }
  return { chunks: errors.length > 0 ? [] : [...chunks.values()], errors, warnings };
}
