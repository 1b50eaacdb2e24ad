import { cloneDeepWith, isNil, omitBy, pick } from 'es-toolkit';
import type { z } from 'zod';
import { sha256 } from '@/server/core/ids';
import { isJsonLonger } from '@/server/core/json-pieces';
import { LIMITS } from '@/server/core/limits';
import { describeIssues } from '@/server/core/names';
import type { PushError } from '@/server/core/push-report';
import { type ChunkRecord, RAW_DEFAULTS, rawEntrySchema, recordSchema } from '@/server/core/record';
import type { TokenWindow } from '@/server/core/split';
import { chunksOf, type TextChunk, unstructured } from './chunk-text';
import type { Sent } from './envelope';
import type { Piece } from './plan-files';
import { readRawFile } from './raw-file';
import { maskSecrets } from './secrets';

export type CutRecord = ChunkRecord & Partial<Pick<TextChunk, 'defines'>>;

export interface PieceContext {
  tenantId: string;
  window: TokenWindow;
  onSkip(reason: string): void;
  /** `place` is a line of the file, or else words that say where. */
  onSecret(rule: string, place: number | string): void;
}

export class PieceError extends Error {
  constructor(
    readonly code: PushError['code'],
    message: string,
    readonly details: object = {},
  ) {
    super(message);
  }
}

function validate<Output>(schema: z.ZodType<Output>, sent: Sent, code: PushError['code']): Output {
  // First, because validation makes an issue of each bad item, however many there are.
  if (isJsonLonger({ ...sent, content: '' }, LIMITS.recordMetadataCharacters)) {
    const message = `the fields beside content pass ${LIMITS.recordMetadataCharacters} characters and cannot be split`;
    throw new PieceError('KB_INGEST_INPUT_SIZE_EXCEEDED', message);
  }
  const { data, error } = schema.safeParse(sent);
  if (error) {
    const errors = error.issues
      .slice(0, 10)
      .map(({ path, message }) => ({ field: path.join('.'), message: message.slice(0, 200) }));
    throw new PieceError(code, describeIssues(error).slice(0, 500), { errors });
  }
  return data;
}

const FREE_TEXT_FIELDS = ['name', 'kind', 'className', 'extends', 'customMeta'] as const;

/** Masks the fields beside `content`, and gives the mask for that. */
function masking<
  Fields extends Partial<Record<keyof ChunkRecord, unknown>> & Pick<ChunkRecord, 'sourcePath' | 'line_start'>,
>(sent: Fields, { onSecret }: PieceContext) {
  const linesAbove = (sent.line_start ?? 1) - 1;
  const mask = (text: string, place?: string) =>
    maskSecrets(text, sent.sourcePath, (rule, line) => onSecret(rule, place ?? linesAbove + line));
  const masked = FREE_TEXT_FIELDS.filter((field) => field in sent).map((field) => [
    field,
    cloneDeepWith(sent[field], (value) => (typeof value === 'string' ? mask(value, field) : undefined)),
  ]);
  return { fields: { ...sent, ...Object.fromEntries(masked) } as Fields, mask };
}

/** Makes a record of each chunk. What the sender `stated` wins. Names are numbered where IDs would clash. */
function* asRecords(
  whole: ChunkRecord,
  stated: object,
  chunks: Iterable<TextChunk>,
  hasLines: boolean,
): Generator<CutRecord> {
  const repeats = new Map<string, number>();
  const hashInputs = [...new Set([...whole.hashInputs, 'content'])];
  for (const { text: content, lineStart, lineEnd, ...found } of chunks) {
    const record = { ...whole, ...omitBy(found, (value) => !value), ...stated } as CutRecord;
    const key = sha256(`${record.name}\0${content}`);
    const repeat = (repeats.get(key) ?? 0) + 1;
    repeats.set(key, repeat);
    const name = repeat > 1 ? `${record.name} (${repeat})` : record.name;
    yield {
      ...record,
      hashInputs,
      name,
      content,
      ...(hasLines && { line_start: lineStart, line_end: lineEnd }),
    };
  }
}

function bytesOf(content: string) {
  // The `base64` command wraps its lines.
  const packed = content.replace(/\s+/g, '');
  if (/[^\w+/=-]/.test(packed)) throw new PieceError('KB_FILE_PAYLOAD_INVALID', 'content: must be base64');
  return Buffer.from(packed, 'base64');
}

async function recordsOfRaw({ sent }: Piece, context: PieceContext) {
  const { tenantId, window } = context;
  if (typeof sent.parserId === 'string' && sent.parserId !== RAW_DEFAULTS.parserId) {
    throw new PieceError(
      'KB_PARSER_NOT_REGISTERED',
      `parserId: no parser is named ${JSON.stringify(sent.parserId.slice(0, 100))}`,
    );
  }
  // Many serialisers write null for a field that is not set.
  const stated = omitBy(pick(sent, Object.keys(rawEntrySchema.shape)), isNil);
  const { encoding, ...raw } = validate(rawEntrySchema, stated, 'KB_FILE_PAYLOAD_INVALID');
  const { fields, mask } = masking(raw, context);
  const content = encoding === 'base64' ? bytesOf(raw.content) : raw.content;
  const file = await readRawFile(raw.sourcePath, content, window, mask);
  if ('reason' in file) {
    context.onSkip(file.reason);
    return [];
  }
  const whole = { ...RAW_DEFAULTS, name: raw.sourcePath, ...fields, tenantId };
  return asRecords(whole, fields, chunksOf(file, window, raw.line_start), file.hasLines);
}

function recordsOfRecord({ sent }: Piece, context: PieceContext) {
  if ('embedding' in sent) {
    throw new PieceError('KB_PARSED_CHUNK_EMBEDDING_REJECTED', 'embedding: only the server makes embeddings');
  }
  const { fields, mask } = masking(validate(recordSchema, sent, 'KB_PARSED_CHUNK_INVALID'), context);
  const record = { ...fields, content: mask(fields.content) };
  if (record.content.length <= LIMITS.recordCharacters) return [record];
  return asRecords(
    record,
    {},
    chunksOf(unstructured(record.content), context.window, record.line_start),
    true,
  );
}

/** Validates a raw entry or a record, masks its secrets, and cuts it where it has to be cut. */
export const recordsOf = async (piece: Piece, context: PieceContext): Promise<Iterable<CutRecord>> =>
  piece.form === 'raw' ? recordsOfRaw(piece, context) : recordsOfRecord(piece, context);
