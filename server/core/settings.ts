import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import envPaths from 'env-paths';
import { z } from 'zod';
import { SPOOF_MODES } from './access';
import { StartupError } from './errors';
import { groupRoles } from './group-roles';
import { describeIssues } from './names';
import { type Environment, secretSetting } from './secret-setting';
import { HOUR_MS, MINUTE_MS } from './time';

export const MCP_PATHS = ['/mcp', '/kb/mcp', '/mc/mcp'] as const;

const oneOf = <const Values extends readonly string[]>(values: Values) =>
  z.enum(values, `must be ${values.join(' or ')}`);
const wholeNumber = (min: number, max: number) => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number(error).int(error).min(min, error).max(max, error);
};
const httpUrl = z.url({ protocol: /^https?$/, error: 'must be an http or https URL' });
const longSecret = z.string().min(32, 'must be at least 32 characters');
const headerValue = z.string().regex(/^[ -~]+$/, 'must be one line of ASCII');
const folder = z.string().transform((path) => resolve(path.replace(/^~(?=$|\/)/, homedir())));

const amount = z.coerce.number('must be a number').min(0, 'must not be negative').max(1e6);
const backupUrl = z.union(
  [
    z.string().regex(/^s3:\/\/[a-z0-9.-]+(\/|$)/),
    z
      .string()
      .startsWith('file:///')
      .transform((url) => fileURLToPath(url)),
    z
      .string()
      .regex(/^(?![a-z][a-z0-9]+:)/)
      .pipe(folder),
  ],
  'must be a folder or s3://bucket/prefix, without credentials',
);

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
  BULKHEAD_SECOND_SECRET: longSecret.optional(),
  BULKHEAD_RETIRED_SECRETS: z
    .string()
    .transform((lines) => lines.split(/\r?\n/).filter(Boolean))
    .pipe(z.array(longSecret))
    .default([]),
  DATABASE_URL: z
    .string()
    .regex(/^(file:|postgres(ql)?:\/\/)/, 'must be a file: or postgresql:// URL')
    .optional(),
  CHROMA_URL: httpUrl.optional(),
  CHROMA_TOKEN: headerValue.optional(),
  CHROMA_TOKEN_HEADER: oneOf(['x-chroma-token', 'authorization']).default('x-chroma-token'),
  CHROMA_TENANT: z.string().default('default_tenant'),
  CHROMA_DATABASE: z.string().min(3, 'must be at least 3 characters').default('default_database'),
  CHROMA_QUOTAS: oneOf(['cloud', 'none']).optional(),
  CHROMA_MAX_BATCH: wholeNumber(1, 1e6).optional(),
  CHROMA_MAX_RESULTS: wholeNumber(100, 1e6).optional(),
  CHROMA_MAX_PREDICATES: wholeNumber(2, 1e6).optional(),
  CHROMA_MAX_CONCURRENCY: wholeNumber(1, 1e6).optional(),
  BULKHEAD_LOG_LEVEL: oneOf(['debug', 'info', 'warn', 'error']).default('info'),
  BULKHEAD_LOG_ERROR_TEXT: oneOf(['on', 'off']).default('off'),
  BULKHEAD_METRICS_TOKEN: longSecret.optional(),
  BULKHEAD_DRAIN_DELAY_SECONDS: wholeNumber(0, 600).default(0),
  BULKHEAD_DRAIN_SECONDS: wholeNumber(0, 3600).default(10),
  BULKHEAD_SPOOF_MODE: oneOf(SPOOF_MODES).default('overwrite'),
  BULKHEAD_INDEX_LAYOUT: oneOf(['partitioned', 'shared']).default('partitioned'),
  BULKHEAD_RATE_LIMIT: wholeNumber(1, 1e9).default(120_000),
  BULKHEAD_EMBED_PROVIDER: oneOf(['local', 'ollama', 'openai']).default('local'),
  BULKHEAD_EMBED_MODEL: z.string().optional(),
  BULKHEAD_EMBED_URL: httpUrl.optional(),
  BULKHEAD_EMBED_KEY: z.string().optional(),
  BULKHEAD_EMBED_WINDOW: wholeNumber(128, 8192).default(256),
  BULKHEAD_EMBED_BATCH: wholeNumber(1, 2048).default(32),
  BULKHEAD_PARSERS_DIR: folder.optional(),
  BULKHEAD_CHAT_PROVIDER: oneOf(['openai', 'ollama']).default('openai'),
  BULKHEAD_CHAT_MODEL: z.string().optional(),
  BULKHEAD_CHAT_URL: httpUrl.optional(),
  BULKHEAD_CHAT_KEY: z.string().optional(),
  BULKHEAD_SUMMARY_IDLE_MINUTES: amount.default(30),
  BULKHEAD_BACKUP_URL: backupUrl.optional(),
  BULKHEAD_BACKUP_AGE_KEY: z.string().optional(),
  BULKHEAD_BACKUP_HOURS: amount.default(24),
  BULKHEAD_DRILL_HOURS: amount.default(168),
  BULKHEAD_KEEP_KB_DAYS: amount.default(7),
  BULKHEAD_KEEP_MEMORY_DAYS: amount.default(90),
  BULKHEAD_ERASE_GRACE_HOURS: amount.default(168),
  BULKHEAD_WATCH_SECONDS: wholeNumber(1, 3600).default(30),
  BULKHEAD_LOW_DISK_MB: wholeNumber(0, 1e12).default(1024),
  BULKHEAD_GIT_HOSTS: z.string().default(''),
  BULKHEAD_OIDC_ISSUER: httpUrl.optional(),
  BULKHEAD_OIDC_CLIENT_ID: z.string().optional(),
  BULKHEAD_OIDC_CLIENT_SECRET: z.string().optional(),
  BULKHEAD_OIDC_NAME: z.string().default('single sign-on'),
  BULKHEAD_OIDC_SCOPES: z.string().default('openid profile email'),
  BULKHEAD_OIDC_GROUPS_CLAIM: z.string().default('groups'),
  BULKHEAD_OIDC_AUDIENCE: z.string().optional(),
  BULKHEAD_GROUP_ROLES: groupRoles.default([]),
  BULKHEAD_PROXY_SECRET: longSecret.optional(),
  BULKHEAD_PROXY_IDENTITY: oneOf(['on', 'off']).default('off'),
  HF_ENDPOINT: httpUrl.default('https://huggingface.co'),
});

const SECRET_SETTINGS = [
  'BULKHEAD_BOOTSTRAP_TOKEN',
  'BULKHEAD_SECRET',
  'BULKHEAD_SECOND_SECRET',
  'BULKHEAD_RETIRED_SECRETS',
  'BULKHEAD_EMBED_KEY',
  'BULKHEAD_CHAT_KEY',
  'BULKHEAD_BACKUP_AGE_KEY',
  'BULKHEAD_OIDC_CLIENT_SECRET',
  'BULKHEAD_PROXY_SECRET',
  'DATABASE_URL',
  'CHROMA_TOKEN',
  'BULKHEAD_METRICS_TOKEN',
];

function oidcSettings(set: z.infer<typeof environmentSchema>, url: string) {
  const {
    BULKHEAD_OIDC_ISSUER: issuer,
    BULKHEAD_OIDC_CLIENT_ID: clientId,
    BULKHEAD_OIDC_CLIENT_SECRET: clientSecret,
  } = set;
  if (!issuer && !clientId && !clientSecret) return undefined;
  if (!issuer || !clientId || !clientSecret) {
    throw new StartupError(
      'Bad setting: BULKHEAD_OIDC_ISSUER, BULKHEAD_OIDC_CLIENT_ID and BULKHEAD_OIDC_CLIENT_SECRET go together.',
    );
  }
  if (set.BULKHEAD_OIDC_AUDIENCE === clientId) {
    throw new StartupError(
      'Bad setting BULKHEAD_OIDC_AUDIENCE: it must differ from the client id, or ID tokens would pass as access tokens.',
    );
  }
  return {
    issuer,
    clientId,
    clientSecret,
    discoveryUrl: `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`,
    name: set.BULKHEAD_OIDC_NAME,
    scopes: set.BULKHEAD_OIDC_SCOPES,
    groupsClaim: set.BULKHEAD_OIDC_GROUPS_CLAIM,
    audiences: set.BULKHEAD_OIDC_AUDIENCE
      ? [set.BULKHEAD_OIDC_AUDIENCE]
      : ['', '/', ...MCP_PATHS].map((path) => url + path),
  };
}

function chatSettings(set: z.infer<typeof environmentSchema>) {
  const {
    BULKHEAD_CHAT_PROVIDER: provider,
    BULKHEAD_CHAT_MODEL: model,
    BULKHEAD_CHAT_URL: url,
    BULKHEAD_CHAT_KEY: key,
  } = set;
  if (model) return { provider, model, url, key, idleMs: set.BULKHEAD_SUMMARY_IDLE_MINUTES * MINUTE_MS };
  if (url || key)
    throw new StartupError('Bad setting BULKHEAD_CHAT_MODEL: a chat URL or key needs a model name.');
  return undefined;
}

const CHROMA_QUOTAS = {
  cloud: { batch: 300, results: 300, predicates: 8, concurrency: 10 },
  none: { batch: Infinity, results: Infinity, predicates: Infinity, concurrency: Infinity },
};

function chromaSettings(set: z.infer<typeof environmentSchema>) {
  const { CHROMA_URL: url, CHROMA_TOKEN: token } = set;
  if (token && !url) throw new StartupError('Bad setting CHROMA_TOKEN: it needs CHROMA_URL.');
  // A single node checks no token, so one that is set suggests a service with quotas.
  const quotas = CHROMA_QUOTAS[set.CHROMA_QUOTAS ?? (token ? 'cloud' : 'none')];
  return {
    token,
    tokenHeader: set.CHROMA_TOKEN_HEADER,
    tenant: url ? set.CHROMA_TENANT : 'default_tenant',
    database: url ? set.CHROMA_DATABASE : 'default_database',
    limits: {
      batch: set.CHROMA_MAX_BATCH ?? quotas.batch,
      results: set.CHROMA_MAX_RESULTS ?? quotas.results,
      predicates: set.CHROMA_MAX_PREDICATES ?? quotas.predicates,
      concurrency: set.CHROMA_MAX_CONCURRENCY ?? quotas.concurrency,
    },
  };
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
  if (set.BULKHEAD_PROXY_IDENTITY === 'on' && !set.BULKHEAD_PROXY_SECRET) {
    throw new StartupError('Bad setting BULKHEAD_PROXY_IDENTITY: it needs BULKHEAD_PROXY_SECRET.');
  }
  const sqliteFile = set.DATABASE_URL?.match(/^file:(.*)/)?.[1];
  const url = new URL(set.BULKHEAD_URL ?? ownUrl).origin;
  return {
    home: set.BULKHEAD_HOME,
    cache: set.BULKHEAD_CACHE,
    host: set.HOST,
    port: set.PORT,
    /** Where this process answers, without any proxy. */
    ownUrl,
    url,
    bootstrapToken: set.BULKHEAD_BOOTSTRAP_TOKEN,
    secret: set.BULKHEAD_SECRET,
    secondSecret: set.BULKHEAD_SECOND_SECRET,
    retiredSecrets: set.BULKHEAD_RETIRED_SECRETS,
    databaseFile: resolve(sqliteFile ?? join(set.BULKHEAD_HOME, 'db/bulkhead.db')),
    /** Set when the database is PostgreSQL, which leaves `databaseFile` unused. */
    postgresUrl: sqliteFile === undefined ? set.DATABASE_URL : undefined,
    parsersFolder: set.BULKHEAD_PARSERS_DIR ?? join(set.BULKHEAD_HOME, 'parsers'),
    chromaUrl: set.CHROMA_URL,
    chroma: chromaSettings(set),
    log: { level: set.BULKHEAD_LOG_LEVEL, errorText: set.BULKHEAD_LOG_ERROR_TEXT === 'on' },
    metricsToken: set.BULKHEAD_METRICS_TOKEN,
    drain: { delayMs: set.BULKHEAD_DRAIN_DELAY_SECONDS * 1000, ms: set.BULKHEAD_DRAIN_SECONDS * 1000 },
    spoofMode: set.BULKHEAD_SPOOF_MODE,
    layout: set.BULKHEAD_INDEX_LAYOUT,
    requestsPerMinute: set.BULKHEAD_RATE_LIMIT,
    oidc: oidcSettings(set, url),
    groupRoles: set.BULKHEAD_GROUP_ROLES,
    proxy: { secret: set.BULKHEAD_PROXY_SECRET, givesIdentity: set.BULKHEAD_PROXY_IDENTITY === 'on' },
    watchMs: set.BULKHEAD_WATCH_SECONDS * 1000,
    lowDiskBytes: set.BULKHEAD_LOW_DISK_MB * 2 ** 20,
    eraseGraceMs: set.BULKHEAD_ERASE_GRACE_HOURS * HOUR_MS,
    backups: {
      url: set.BULKHEAD_BACKUP_URL,
      ageKey: set.BULKHEAD_BACKUP_AGE_KEY,
      everyMs: set.BULKHEAD_BACKUP_HOURS * HOUR_MS,
      drillEveryMs: set.BULKHEAD_DRILL_HOURS * HOUR_MS,
      keepDays: { kb: set.BULKHEAD_KEEP_KB_DAYS, memory: set.BULKHEAD_KEEP_MEMORY_DAYS },
    },
    gitHosts: set.BULKHEAD_GIT_HOSTS.toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean),
    chat: chatSettings(set),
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

/** The CLI's own, and those that Kubernetes makes for a service of our name. */
const NOT_THE_SERVERS = /^BULKHEAD_(TOKEN|(.+_)?(SERVICE_|PORT))/;

/** Variables that look like ours but are not, and so are probably misspelt. */
export const unknownSettings = (environment: NodeJS.ProcessEnv) =>
  Object.keys(environment).filter(
    (name) =>
      name.startsWith('BULKHEAD_') &&
      !NOT_THE_SERVERS.test(name) &&
      !(name.replace(/_FILE$/, '') in environmentSchema.shape),
  );
