/** What one file may cost. Time is the processor's, so that a busy machine fails no file. */
export const CAPS = { cpuSeconds: 20, memoryMiB: 768, textCharacters: 20 * 2 ** 20 };
/** A reader that hears nothing for this long ends by itself. */
export const READER_LIFE_MS = 3 * 60_000;

export interface Request {
  job: string;
  inputs: unknown[];
}

export type Answer = ({ result: unknown } | { failure: string }) & {
  /** The process holds so much memory that the next file would get less than its share. */
  isSpent?: boolean;
};
