import { HTTPError } from 'ky';
import { z } from 'zod';
import type { Settings } from '@/server/core/settings';
import { providerClient } from './provider-client';

/** What one request may hold, which fits a context of 8,192 tokens with room for the answer. */
export const CHAT_INPUT_CHARACTERS = 16_000;

const message = z.object({ content: z.string() });

const PROVIDERS = {
  openai: {
    defaultUrl: 'https://api.openai.com/v1',
    route: 'chat/completions',
    options: () => ({}),
    answer: z
      .object({ choices: z.tuple([z.object({ message })], z.unknown()) })
      .transform(({ choices }) => choices[0].message.content),
  },
  // The native route, because only it takes a context size; the default one would cut the input silently.
  ollama: {
    defaultUrl: 'http://127.0.0.1:11434',
    route: 'api/chat',
    options: (asJson: boolean) => ({ options: { num_ctx: 8192 }, ...(asJson && { format: 'json' }) }),
    answer: z.object({ message }).transform((answer) => answer.message.content),
  },
};

/** Its message is safe to show to a tenant. */
export class ChatError extends Error {}

export function chatModel({ provider: name, model, url, key }: NonNullable<Settings['chat']>) {
  const provider = PROVIDERS[name];
  const closing = new AbortController();
  const client = providerClient(url ?? provider.defaultUrl, key, 1).extend({
    timeout: 120_000,
    signal: closing.signal,
  });

  return {
    async ask(instructions: string, text: string, { asJson = false } = {}): Promise<string> {
      const messages = [
        { role: 'system', content: instructions },
        { role: 'user', content: text },
      ];
      try {
        return provider.answer.parse(
          await client
            .post(provider.route, { json: { model, messages, stream: false, ...provider.options(asJson) } })
            .json(),
        );
      } catch (error) {
        // Not the answer's body: providers quote keys and input in it.
        throw new ChatError(
          `The chat model ${error instanceof HTTPError ? `answered ${error.response.status}` : 'gave no usable answer'}.`,
        );
      }
    },
    close: () => closing.abort(),
  };
}

export type ChatModel = ReturnType<typeof chatModel>;
