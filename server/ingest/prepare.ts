import type { z } from 'zod';
import { type PreparedChunk, textToEmbed } from '@/server/core/chunk';
import { chunkId, sha256 } from '@/server/core/ids';
import { LIMITS } from '@/server/core/limits';
import { describeIssues } from '@/server/core/names';
import { type PushError, type PushWarning, skipWarning } from '@/server/core/push-report';
import type { TokenWindow } from '@/server/core/split';
import { cleanFileText, looksBinary, storableText } from '@/server/core/text';
import { chunkText } from './chunk-text';
import type { Piece, PlannedFile } from './plan-files';
import { type ChunkRecord, RAW_DEFAULTS, rawEntrySchema, recordSchema } from './record';

/** With any error, none of the file is stored. */
export interface Preparation {
  chunks: PreparedChunk[];
  errors: PushError[];
  warnings: PushWarning[];
}

const MAX_ERRORS_PER_FILE = 20;

class PieceError extends Error {
  constructor(
    readonly code: PushError['code'],
    message: string,
    readonly details: object = {},
  ) {
    super(message);
  }
}

function validate<Output>(schema: z.ZodType<Output>, { sent }: Piece, code: PushError['code']): Output {
  const { data, error } = schema.safeParse(sent);
  if (error) {
    const errors = error.issues
      .slice(0, 10)
      .map(({ path, message }) => ({ field: path.join('.'), message: message.slice(0, 200) }));
    throw new PieceError(code, describeIssues(error).slice(0, 500), { errors });
  }
  if (JSON.stringify({ ...data, content: '' }).length > LIMITS.recordMetadataCharacters) {
    const message = `the fields beside content pass ${LIMITS.recordMetadataCharacters} characters and cannot be split`;
    throw new PieceError('KB_INGEST_INPUT_SIZE_EXCEEDED', message);
  }
  return data;
}

/** Makes a record of each piece of a text. Names are numbered where two would otherwise share an ID. */
function* cutIntoRecords(
  whole: ChunkRecord,
  window: TokenWindow,
  nameByHeading: boolean,
): Generator<ChunkRecord> {
  const repeats = new Map<string, number>();
  const hashInputs = [...new Set([...whole.hashInputs, 'content'])];
  for (const { heading, content, lineStart, lineEnd } of chunkText(
    whole.sourcePath,
    whole.content,
    window,
    whole.line_start,
  )) {
    const title = (nameByHeading && heading) || whole.name;
    const key = sha256(`${title}\0${content}`);
    const repeat = (repeats.get(key) ?? 0) + 1;
    repeats.set(key, repeat);
    const name = repeat > 1 ? `${title} (${repeat})` : title;
    yield { ...whole, hashInputs, name, content, line_start: lineStart, line_end: lineEnd };
  }
}

function recordsOfRaw(piece: Piece, tenantId: string, window: TokenWindow, skip: (reason: string) => void) {
  const { parserId } = piece.sent;
  if (typeof parserId === 'string' && parserId !== RAW_DEFAULTS.parserId) {
    throw new PieceError(
      'KB_PARSER_NOT_REGISTERED',
      `parserId: no parser is named ${JSON.stringify(parserId.slice(0, 100))}`,
    );
  }
  const raw = validate(rawEntrySchema, piece, 'KB_FILE_PAYLOAD_INVALID');
  if (looksBinary(raw.content)) {
    skip('it is binary, or was not decoded as text before it was sent');
    return [];
  }
  const whole = {
    ...RAW_DEFAULTS,
    name: raw.sourcePath,
    ...raw,
    tenantId,
    content: cleanFileText(raw.content),
  };
  return cutIntoRecords(whole, window, raw.name === undefined);
}

function recordsOfRecord(piece: Piece, window: TokenWindow) {
  if ('embedding' in piece.sent) {
    throw new PieceError('KB_PARSED_CHUNK_EMBEDDING_REJECTED', 'embedding: only the server makes embeddings');
  }
  const record = validate(recordSchema, piece, 'KB_PARSED_CHUNK_INVALID');
  return record.content.length > LIMITS.recordCharacters ? cutIntoRecords(record, window, false) : [record];
}

/** The ID covers the record as it was sent; what is stored is made safe for any database. */
function toChunk(tenantId: string, record: ChunkRecord): PreparedChunk {
  const { schemaVersion, rootKind, parserId, parserVersion, hashInputs, customMeta } = record;
  const content = storableText(record.content);
  const name = storableText(record.name);
  return {
    id: chunkId({ tenantId, repoSlug: record.repoSlug }, record),
    kind: storableText(record.kind),
    name,
    lineStart: record.line_start ?? null,
    lineEnd: record.line_end ?? null,
    className: record.className ? storableText(record.className) : null,
    extends: record.extends ? storableText(record.extends) : null,
    content,
    textHash: sha256(textToEmbed({ name, content })),
    byteCount: Buffer.byteLength(content),
    details: JSON.stringify({ schemaVersion, rootKind, parserId, parserVersion, hashInputs, customMeta }),
  };
}

/** Validates, cuts and hashes all that a push says about one path. */
export function prepareFile(file: PlannedFile, tenantId: string, window: TokenWindow): Preparation {
  const chunks = new Map<string, PreparedChunk>();
  const errors: PushError[] = [];
  const warnings: PushWarning[] = [];
  const sourcePath = file.sourcePath.slice(0, LIMITS.pathCharacters);
  const firstRaw = file.pieces.find(({ form }) => form === 'raw');

  for (const piece of file.pieces) {
    const { form, fileIndex, chunkIndex } = piece;
    const details = { fileIndex, ...(form === 'record' && { chunkIndex }), sourcePath };
    const skip = (reason: string) => warnings.push(skipWarning(reason, details));
    try {
      if (form === 'raw' && piece.sent.content !== firstRaw?.sent.content) {
        throw new PieceError(
          'KB_FILE_PAYLOAD_INVALID',
          `sourcePath: files[${firstRaw?.fileIndex}] has the same path and other content`,
        );
      }
      for (const record of form === 'raw'
        ? recordsOfRaw(piece, tenantId, window, skip)
        : recordsOfRecord(piece, window)) {
        const chunk = toChunk(tenantId, record);
        if ((chunks.get(chunk.id) ?? chunk).textHash !== chunk.textHash) {
          throw new PieceError(
            'KB_PARSED_CHUNK_INVALID',
            'hashInputs: another record with other content has the same ID; add "content"',
          );
        }
        if (chunks.set(chunk.id, chunk).size > LIMITS.chunksPerFile) {
          throw new PieceError(
            'KB_INGEST_INPUT_SIZE_EXCEEDED',
            `the file gives more than ${LIMITS.chunksPerFile} chunks`,
          );
        }
      }
    } catch (error) {
      const fault =
        error instanceof PieceError
          ? error
          : new PieceError('KB_FILE_PARSE_FAILED', `it could not be parsed (${error})`);
      const place = `files[${fileIndex}]${form === 'record' ? `, record ${chunkIndex}` : ''}${sourcePath && ` (${sourcePath})`}`;
      errors.push({
        code: fault.code,
        message: `${place}: ${fault.message}`,
        details: { ...details, ...fault.details },
      });
      if (errors.length === MAX_ERRORS_PER_FILE) break;
    }
  }
  return { chunks: errors.length > 0 ? [] : [...chunks.values()], errors, warnings };
}
