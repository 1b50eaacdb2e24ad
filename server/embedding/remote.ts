import { setMaxListeners } from 'node:events';
import { chunk } from 'es-toolkit';
import { HTTPError, type KyInstance } from 'ky';
import { z } from 'zod';
import { DeadlinePassed, withDeadline } from '@/server/core/deadline';
import { StartupError } from '@/server/core/errors';
import type { Settings } from '@/server/core/settings';
import { splitToFit } from '@/server/core/split';
import { SEARCH_DEADLINE_MS } from '@/server/core/stall-guard';
import { type Embedder, EmbedderError, TOO_SLOW } from './embedder';
import { providerClient } from './provider-client';
import { tokenWindow } from './tokenizer';

const vector = z.array(z.number()).min(1);

const PROVIDERS = {
  openai: {
    defaultUrl: 'https://api.openai.com/v1',
    route: 'embeddings',
    options: {},
    answer: z
      .object({ data: z.array(z.object({ index: z.int(), embedding: vector })) })
      .transform(({ data }) => data.toSorted((a, b) => a.index - b.index).map(({ embedding }) => embedding)),
  },
  // The native route: the OpenAI-style one drops `truncate` and cuts long input silently.
  ollama: {
    defaultUrl: 'http://127.0.0.1:11434',
    route: 'api/embed',
    options: { truncate: false },
    answer: z.object({ embeddings: z.array(vector) }).transform(({ embeddings }) => embeddings),
  },
};

const BULK_DEADLINE_MS = 120_000;
/** Providers refuse empty input. */
const LEAST_TEXT = '.';
/** Statuses that one bad text can cause. */
const INPUT_STATUSES = [400, 413, 422];

const statusOf = (error: unknown) => (error instanceof HTTPError ? error.response.status : undefined);

/** Leaves the answer's body out: providers quote keys and input in it. */
function explain(error: unknown, inputStatuses = INPUT_STATUSES) {
  if (error instanceof EmbedderError) return error;
  const status = statusOf(error);
  if (status)
    return new EmbedderError(
      `The embedder answered ${status}.`,
      inputStatuses.includes(status) ? 'input' : 'outage',
    );
  if (error instanceof DeadlinePassed) return new EmbedderError(TOO_SLOW, 'outage');
  const unreadable = error instanceof z.ZodError || error instanceof SyntaxError;
  return new EmbedderError(
    `The embedder ${unreadable ? 'gave an unreadable answer' : 'cannot be reached'}.`,
    'outage',
  );
}

export function remoteEmbedder(name: keyof typeof PROVIDERS, settings: Settings['embedder']): Embedder {
  const { model, url, key, windowTokens, batchSize } = settings;
  if (!model)
    throw new StartupError(`Bad setting BULKHEAD_EMBED_MODEL: the ${name} provider needs a model name.`);
  const provider = PROVIDERS[name];
  const clientWith = (retries: number) => providerClient(url ?? provider.defaultUrl, key, retries);
  const [patient, hasty] = [clientWith(2), clientWith(0)];
  const patientBut500 = patient.extend({
    retry: { shouldRetry: ({ error }) => (statusOf(error) === 500 ? false : undefined) },
  });
  const window = { tokens: windowTokens, tokenizerFolder: null };
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  let lastOutage: string | null = null;

  function windowsOf(text: string) {
    const windows = [...splitToFit(text, tokenWindow(window))].filter((piece) => piece.trim() !== '');
    return windows.length > 0 ? windows : [LEAST_TEXT];
  }

  function post(client: KyInstance, input: string[], deadlineMs = BULK_DEADLINE_MS) {
    const json = { model, input, ...provider.options };
    return withDeadline(
      deadlineMs,
      (signal) => client.post(provider.route, { json, signal, timeout: false }).json(),
      closing.signal,
    );
  }

  /** A 500 is an outage at OpenAI, but some servers say it of a text that they cannot embed. Another text tells. */
  async function postBatch(input: string[]) {
    try {
      return await post(patientBut500, input);
    } catch (error) {
      if (statusOf(error) !== 500) throw error;
      await post(patient, [LEAST_TEXT]);
      return post(hasty, input).catch((again) => Promise.reject(explain(again, [...INPUT_STATUSES, 500])));
    }
  }

  const postQuery = (input: string[]) => post(hasty, input, SEARCH_DEADLINE_MS);

  async function request(input: string[], send: typeof postQuery) {
    try {
      const answer = await send(input);
      const vectors = z.array(vector).length(input.length).parse(provider.answer.parse(answer));
      lastOutage = null;
      return vectors.map((values) => Float32Array.from(values));
    } catch (error) {
      const failure = explain(error);
      if (failure.kind === 'outage') lastOutage = failure.message;
      throw failure;
    }
  }

  return {
    model: () => `${name}:${model}`,
    window: () => window,
    fault: () => lastOutage,
    batchSize: () => batchSize,
    async embed(texts) {
      const windows = texts.map(windowsOf);
      const vectors: Float32Array[] = [];
      for (const batch of chunk(windows.flat(), batchSize))
        vectors.push(...(await request(batch, postBatch)));
      return windows.map(({ length }) => vectors.splice(0, length));
    },
    async embedQuery(query) {
      const [first] = await request(windowsOf(query).slice(0, 1), postQuery);
      if (!first) throw new Error('The embedder gave no vector.');
      return first;
    },
    close: async () => closing.abort(),
  };
}
