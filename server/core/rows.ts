// The rows of backups and of the journal. This is a stored format: it does not follow the database by itself.
import { mapValues } from 'es-toolkit';
import { z } from 'zod';
import {
  DEPLOYMENT_ROLES,
  SPOOF_MODES,
  SUBSTRATES,
  TENANT_LABELS,
  TENANT_ROLES,
  TOKEN_SCOPES,
  VISIBILITIES,
} from './access';
import { SEVERITIES, WEBHOOK_FORMATS } from './alerts';
import { DEPLOYMENT_CHAIN } from './audit-heads';
import { tenantSlug } from './names';
import { PARSER_ORIGINS, PARSER_STATUSES } from './parser-package';
import { STAMP_FIELDS } from './stamp';

export const FORMAT_VERSION = 1;

const text = z.string();
const maybeText = text.nullable();
const count = z.int();
const maybeCount = count.nullable();
const time = z.coerce.date();
const maybeTime = time.nullable();
const bigCount = z.coerce.bigint();

/** In an order in which each row's parents come before it. */
export const ROWS = {
  tenant: z.object({
    id: tenantSlug,
    name: text,
    status: z.enum(['active', 'suspended', 'deleted']),
    spoofMode: z.enum(SPOOF_MODES).nullable(),
    maxChunks: maybeCount,
    maxBytes: bigCount.nullable(),
    maxMemories: maybeCount,
    requestsPerMinute: maybeCount,
    label: z.enum(TENANT_LABELS).nullable(),
    eraseAt: maybeTime,
    createdAt: time,
  }),
  identity: z.object({
    id: text,
    kind: z.enum(['person', 'agent']),
    name: text,
    email: maybeText,
    passwordHash: maybeText,
    issuer: maybeText,
    subject: maybeText,
    vouchedRoles: maybeText,
    vouchedAt: maybeTime,
    deploymentRole: z.enum(DEPLOYMENT_ROLES).nullable(),
    tenantId: maybeText,
    sponsorId: maybeText,
    createdAt: time,
    disabledAt: maybeTime,
  }),
  membership: z.object({ tenantId: text, identityId: text, role: z.enum(TENANT_ROLES), createdAt: time }),
  token: z.object({
    id: text,
    hash: text,
    prefix: text,
    identityId: text,
    tenantId: maybeText,
    scopes: z.array(z.enum(TOKEN_SCOPES)),
    repos: z
      .array(text)
      .nullable()
      .transform((repos) => repos ?? undefined),
    visibility: z.enum(VISIBILITIES),
    createdAt: time,
    expiresAt: maybeTime,
    revokedAt: maybeTime,
    lastUsedAt: maybeTime,
  }),
  alertRule: z.object({ id: text, severity: z.enum(SEVERITIES) }),
  webhook: z.object({
    id: text,
    name: text,
    host: text,
    format: z.enum(WEBHOOK_FORMATS),
    minSeverity: z.enum(SEVERITIES),
    sealed: text,
    createdAt: time,
  }),
  publisherKey: z.object({ id: text, name: text, publicKey: text, tenants: text, createdAt: time }),
  parser: z.object({
    id: text,
    tenantId: maybeText,
    parserId: text,
    version: text,
    digest: text,
    origin: z.enum(PARSER_ORIGINS),
    status: z.enum(PARSER_STATUSES),
    reason: maybeText,
    keyId: maybeText,
    signature: maybeText,
    submitterId: text,
    submitterName: text,
    createdAt: time,
    approvedAt: maybeTime,
    decidedBy: maybeText,
    decidedAt: maybeTime,
    manifest: text,
    samples: text,
    source: text,
  }),
  remote: z.object({
    id: text,
    tenantId: text,
    repoSlug: text,
    url: text,
    branch: text,
    everyMinutes: maybeCount,
    tokenId: text,
    sealed: text,
    createdAt: time,
  }),
  modelChoice: z.object({ id: text, sealed: text, settingsDigest: text }),
  auditEvent: z.object({
    chain: text,
    seq: count,
    at: time,
    action: text,
    actorId: text,
    actorName: text,
    credentialId: text,
    address: text,
    requestId: text,
    target: text,
    before: maybeText,
    after: maybeText,
    hash: text,
  }),
  spoofEvent: z.object({
    id: text,
    tenantId: text,
    field: z.enum(STAMP_FIELDS),
    claimed: text,
    actual: text,
    outcome: z.enum(['overwritten', 'rejected']),
    credentialId: text,
    identityName: text,
    address: text,
    requestId: text,
    count,
    firstAt: time,
    lastAt: time,
    reviewed: z.boolean(),
    reviewedAt: maybeTime,
    reviewedBy: maybeText,
    note: maybeText,
  }),

  // The rows below belong to the scope row that last came before them.
  scope: z.object({ substrate: z.enum(SUBSTRATES), ownerId: text }),
  repo: z.object({
    slug: text,
    headRevision: maybeText,
    branch: maybeText,
    needsResync: z.boolean(),
    expectedChunks: maybeCount,
    fileCount: count,
    chunkCount: count,
    byteCount: bigCount,
    pushedAt: time,
  }),
  file: z.object({
    repoSlug: text,
    sourcePath: text,
    digest: text,
    batchRevision: maybeText,
    parserDigest: maybeText.default(null),
    chunkCount: count,
    byteCount: count,
    updatedAt: time,
  }),
  chunk: z.object({
    id: text,
    repoSlug: text,
    sourcePath: text,
    ordinal: count,
    kind: text,
    name: text,
    lineStart: maybeCount,
    lineEnd: maybeCount,
    className: maybeText,
    extends: maybeText,
    textHash: text,
    byteCount: count,
    originId: text,
    originName: text,
    ingestedAt: time,
    details: text,
    content: text,
  }),
  /** `data` is little-endian float32, in base64. */
  vector: z.object({
    textHash: text,
    model: text,
    windows: count,
    data: text.transform((base64) => new Uint8Array(Buffer.from(base64, 'base64'))),
  }),
};

export type Table = keyof typeof ROWS;
export type Row<Name extends Table> = z.output<(typeof ROWS)[Name]>;
export const TABLES = Object.keys(ROWS) as [Table, ...Table[]];

/** The tables outside any scope, with the columns that name a row. */
export const KEYS = {
  tenant: ['id'],
  identity: ['id'],
  membership: ['tenantId', 'identityId'],
  token: ['id'],
  alertRule: ['id'],
  webhook: ['id'],
  publisherKey: ['id'],
  parser: ['id'],
  remote: ['id'],
  modelChoice: ['id'],
  auditEvent: ['chain', 'seq'],
  spoofEvent: ['id'],
} as const;

export type RegistryTable = keyof typeof KEYS;
export const REGISTRY_TABLES = Object.keys(KEYS) as [RegistryTable, ...RegistryTable[]];

export type Fields = Record<string, unknown>;

/** Whose journal and backup a row goes to. An erased tenant's stub goes to the deployment's, which outlives its own. */
export function streamOf(table: RegistryTable, row: Fields): string {
  if (table === 'tenant') return row.status === 'deleted' ? DEPLOYMENT_CHAIN : String(row.id);
  return String(row.chain ?? row.tenantId ?? DEPLOYMENT_CHAIN);
}

function asJsonValue(value: unknown) {
  if (value instanceof Uint8Array)
    return Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('base64');
  return typeof value === 'bigint' ? String(value) : (value ?? null);
}

/** A database row as the format has it, ready for `JSON.stringify`. */
export const encodeRow = (table: Table, row: object): Fields =>
  mapValues(ROWS[table].shape as Fields, (_, column) => asJsonValue((row as Fields)[column]));
