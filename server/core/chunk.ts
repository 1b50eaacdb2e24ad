/** A chunk as it goes into the store: validated, with its ID made under the stamp. */
export interface PreparedChunk {
  id: string;
  kind: string;
  name: string;
  lineStart: number | null;
  lineEnd: number | null;
  className: string | null;
  extends: string | null;
  content: string;
  textHash: string;
  byteCount: number;
  /** JSON of the record's remaining fields. */
  details: string;
}

export interface FileKey {
  repoSlug: string;
  sourcePath: string;
}

export interface PreparedFile extends FileKey {
  digest: string;
  /** Chunks stored under the same revision stay; null replaces them all. */
  addsTo: string | null;
  batchRevision: string | null;
  chunks: PreparedChunk[];
}

/** Neither part can hold a NUL. */
export const keyOfFile = ({ repoSlug, sourcePath }: FileKey) => `${repoSlug}\0${sourcePath}`;

/** How an index names a chunk. It proves nothing until SQL returns the row under a Grant. */
export interface ChunkRef {
  scopeId: string;
  seq: number;
}

export const keyOfChunk = ({ scopeId, seq }: ChunkRef) => `${scopeId}:${seq}`;

export interface Hit extends ChunkRef {
  score: number;
}

export interface KeywordHit extends Hit {
  /** The query is the name of what the chunk defines or of its file, or stands in it word for word. */
  exact: 'name' | 'phrase' | undefined;
}

/** One vector for each model window that a text fills. */
export type Embedding = Float32Array[];

/** A keyword index further behind than this starts afresh, so older removals need not be kept. */
export const REMOVALS_KEPT_FOR_VERSIONS = 100_000;

export type AddedChunk = FileKey &
  Pick<PreparedChunk, 'kind' | 'name' | 'className' | 'content' | 'details'> & { seq: number };

/** A stretch of a scope's history, for an index to follow. */
export interface ScopeChanges {
  upTo: number;
  added: AddedChunk[];
  removed: number[];
}

/** A record without content is found by its name. */
export const textToEmbed = ({ name, content }: { name: string; content: string }) =>
  content.trim() ? content : name;
