import { once } from 'es-toolkit';
import { DeadlinePassed } from '@/server/core/deadline';
import type { Settings } from '@/server/core/settings';
import { StallGuard } from '@/server/core/stall-guard';
import { type Embedder, EmbedderError, TOO_SLOW } from './embedder';
import { type ModelReporter, startLocalEmbedder } from './local';
import { remoteEmbedder } from './remote';

export async function startEmbedder(settings: Settings, reporter: ModelReporter): Promise<Embedder> {
  const { provider } = settings.embedder;
  return provider === 'local'
    ? startLocalEmbedder(settings, reporter)
    : remoteEmbedder(provider, settings.embedder);
}

/** Stands for whichever model is in use, so that it can change while the server runs. */
export class SwitchableEmbedder implements Embedder {
  private queries = new StallGuard();

  constructor(private current: Embedder) {}

  model = () => this.current.model();
  window = () => this.current.window();
  fault = () => this.current.fault();
  batchSize = () => this.current.batchSize();
  embed = (texts: string[]) => this.current.embed(texts);
  close = once(() => this.current.close());

  /** A vector from the old model must not be looked up among the new one's. */
  async embedQuery(query: string): Promise<Float32Array> {
    const asked = this.current;
    const vector = this.queries
      .run(() => asked.embedQuery(query))
      .catch((error) => {
        throw error instanceof DeadlinePassed ? new EmbedderError(TOO_SLOW, 'outage') : error;
      });
    await vector.catch(() => {});
    return asked === this.current ? vector : this.embedQuery(query);
  }

  async switchTo(next: Embedder) {
    const old = this.current;
    this.current = next;
    this.queries = new StallGuard();
    await old.close();
  }
}
