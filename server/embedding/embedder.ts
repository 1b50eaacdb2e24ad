import type { Embedding } from '@/server/core/chunk';

/** What a worker needs to count tokens as the model does. */
export interface WindowSpec {
  tokens: number;
  /** Without it, tokens are estimated. */
  tokenizerFolder: string | null;
}

export interface Embedder {
  /** Names the model, so that its vectors never mix with another's. Throws while it cannot be had. */
  model(): string;
  window(): WindowSpec;
  /** Why it cannot embed, as far as is known without trying. */
  fault(): string | null;
  /** How many texts succeed or fail together. */
  batchSize(): number;
  /** A long text gives several vectors; nothing is cut off. */
  embed(texts: string[]): Promise<Embedding[]>;
  /** Does not queue behind `embed`. */
  embedQuery(query: string): Promise<Float32Array>;
  close(): Promise<void>;
}

export const TOO_SLOW = 'The embedder did not answer in time.';

/** Its message is safe to show to a tenant. */
export class EmbedderError extends Error {
  readonly isSafeToShow = true;

  constructor(
    message: string,
    /** `outage` fails any text alike; `input` may be the fault of one text in the batch. */
    readonly kind: 'outage' | 'input',
  ) {
    super(message);
  }
}
