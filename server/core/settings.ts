import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { z } from 'zod';
import { SPOOF_MODES } from './access';
import { messageOf, StartupError } from './errors';
import { describeIssues } from './names';

const oneOf = <const Values extends readonly string[]>(values: Values) =>
  z.enum(values, `must be ${values.join(' or ')}`);
const wholeNumber = (min: number, max: number) => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number(error).int(error).min(min, error).max(max, error);
};
const httpUrl = z.url({ protocol: /^https?$/, error: 'must be an http or https URL' });
const longSecret = z.string().min(32, 'must be at least 32 characters');
const folder = z.string().transform((path) => resolve(path.replace(/^~(?=$|\/)/, homedir())));

export const environmentSchema = z.object({
  BULKHEAD_HOME: folder.default(join(homedir(), '.bulkhead')),
  BULKHEAD_CACHE: folder.default(envPaths('bulkhead', { suffix: '' }).cache),
  HOST: z.string().default('127.0.0.1'),
  PORT: wholeNumber(1, 65535).default(3000),
  BULKHEAD_URL: httpUrl
    .refine((url) => !URL.canParse(url) || new URL(url).pathname === '/', 'must have no path')
    .optional(),
  BULKHEAD_BOOTSTRAP_TOKEN: longSecret.optional(),
  BULKHEAD_SECRET: longSecret.optional(),
  DATABASE_URL: z.string().startsWith('file:', 'must be a file: URL; only SQLite is supported').optional(),
  CHROMA_URL: httpUrl.optional(),
  BULKHEAD_SPOOF_MODE: oneOf(SPOOF_MODES).default('overwrite'),
  BULKHEAD_INDEX_LAYOUT: oneOf(['partitioned', 'shared']).default('partitioned'),
  BULKHEAD_RATE_LIMIT: wholeNumber(1, 1e9).default(120_000),
  BULKHEAD_EMBED_PROVIDER: oneOf(['local', 'ollama', 'openai']).default('local'),
  BULKHEAD_EMBED_MODEL: z.string().optional(),
  BULKHEAD_EMBED_URL: httpUrl.optional(),
  BULKHEAD_EMBED_KEY: z.string().optional(),
  BULKHEAD_EMBED_WINDOW: wholeNumber(128, 8192).default(256),
  BULKHEAD_EMBED_BATCH: wholeNumber(1, 2048).default(32),
  HF_ENDPOINT: httpUrl.default('https://huggingface.co'),
});

const SECRET_SETTINGS = ['BULKHEAD_BOOTSTRAP_TOKEN', 'BULKHEAD_SECRET', 'BULKHEAD_EMBED_KEY', 'DATABASE_URL'];

type Environment = Record<string, string | undefined>;

/** A setting's value, or the content of the file that its `_FILE` form names. */
export function secretSetting(environment: Environment, name: string): string | undefined {
  const file = environment[`${name}_FILE`];
  if (!file) return environment[name] || undefined;
  if (environment[name]) throw new StartupError(`Set ${name} or ${name}_FILE, not both.`);
  try {
    return readFileSync(file, 'utf8').trim();
  } catch (error) {
    throw new StartupError(`${name}_FILE cannot be read: ${messageOf(error)}`);
  }
}

export function readSettings(environment: Environment) {
  const parsed = environmentSchema.safeParse({
    ...Object.fromEntries(Object.entries(environment).filter(([, value]) => value !== '')),
    ...Object.fromEntries(SECRET_SETTINGS.map((name) => [name, secretSetting(environment, name)])),
  });
  if (!parsed.success) throw new StartupError(`Bad setting ${describeIssues(parsed.error)}.`);
  const set = parsed.data;
  const reachableHost = ['0.0.0.0', '::'].includes(set.HOST) ? '127.0.0.1' : set.HOST;
  const ownUrl = `http://${reachableHost.includes(':') ? `[${reachableHost}]` : reachableHost}:${set.PORT}`;
  if (!URL.canParse(ownUrl)) throw new StartupError('Bad setting HOST: must be a host name or an address.');
  return {
    home: set.BULKHEAD_HOME,
    cache: set.BULKHEAD_CACHE,
    host: set.HOST,
    port: set.PORT,
    /** Where this process answers, without any proxy. */
    ownUrl,
    url: new URL(set.BULKHEAD_URL ?? ownUrl).origin,
    bootstrapToken: set.BULKHEAD_BOOTSTRAP_TOKEN,
    secret: set.BULKHEAD_SECRET,
    databaseFile: resolve(set.DATABASE_URL?.slice('file:'.length) ?? join(set.BULKHEAD_HOME, 'db/bulkhead.db')),
    chromaUrl: set.CHROMA_URL,
    spoofMode: set.BULKHEAD_SPOOF_MODE,
    layout: set.BULKHEAD_INDEX_LAYOUT,
    requestsPerMinute: set.BULKHEAD_RATE_LIMIT,
    embedder: {
      provider: set.BULKHEAD_EMBED_PROVIDER,
      model: set.BULKHEAD_EMBED_MODEL,
      url: set.BULKHEAD_EMBED_URL,
      key: set.BULKHEAD_EMBED_KEY,
      windowTokens: set.BULKHEAD_EMBED_WINDOW,
      batchSize: set.BULKHEAD_EMBED_BATCH,
      hubUrl: set.HF_ENDPOINT,
    },
  };
}

export type Settings = ReturnType<typeof readSettings>;
