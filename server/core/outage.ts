import { Refusal } from './errors';

export type Dependency = 'database' | 'chroma' | 'embedder' | 'backup_target' | 'disk';

/** Something that the server depends on does not work just now. The message names it, and may be shown and logged. */
export class Outage extends Refusal {
  constructor(
    readonly dependency: Dependency,
    message: string,
    override readonly cause?: unknown,
  ) {
    super('SERVICE_UNAVAILABLE', message);
  }
}
