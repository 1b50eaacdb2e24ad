import type { Outputs } from '@/components/console/api';

export type ModelStatus = Outputs['embedding']['status'];
export type Model = ModelStatus['active'];

export const PROVIDERS = {
  local: {
    label: 'Local',
    hint: 'Runs on this server.',
    exampleModel: 'Xenova/all-MiniLM-L6-v2',
    exampleUrl: undefined,
  },
  ollama: {
    label: 'Ollama',
    hint: 'An Ollama server.',
    exampleModel: 'nomic-embed-text',
    exampleUrl: 'http://127.0.0.1:11434',
  },
  openai: {
    label: 'OpenAI-compatible',
    hint: 'OpenAI, or any service that speaks its protocol.',
    exampleModel: 'text-embedding-3-small',
    exampleUrl: 'https://api.openai.com/v1',
  },
} satisfies Record<Model['provider'], unknown>;
