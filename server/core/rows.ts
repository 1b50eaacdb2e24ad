// The rows of backups and of the journal. This is a stored format: it does not follow the database by itself.

import { attempt, clamp, mapValues } from 'es-toolkit';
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
import { hasFittingDetails } from './chunk-details';
import { LIMITS } from './limits';
import { listUpToFault, tenantSlug } from './names';
import { PARSER_ORIGINS, PARSER_STATUSES } from './parser-package';
import { STAMP_FIELDS } from './stamp';
import { fitKey, TIME_RANGE } from './storable';

export const FORMAT_VERSION = 1;

// Whatever one database took must load into the other, so text and times are mended rather than refused.
// A NUL becomes one blank, because a memory's parts are found by their lengths.
const text = z.string().overwrite((sent) => sent.toWellFormed().replaceAll('\0', ' '));
const maybeText = text.nullable();
const keyWithin = (bytes: number) => text.overwrite((sent) => fitKey(sent, bytes));
/** Text in an index. No index has more than two of these. */
export const key = keyWithin(1000);
const maybeKey = key.nullable();
export const repoKey = keyWithin(700);
export const pathKey = keyWithin(LIMITS.pathUtf8);
/** Far past any real count, and small enough that sums of them stay exact. */
export const count = z
  .int()
  .min(-(2 ** 40))
  .max(2 ** 40);
const maybeCount = count.nullable();
const instant = z
  .union([z.date(), z.string().regex(/^[+-]?\d{4,6}-\d\d-\d\dT[\d:.]+Z$/)])
  .transform((sent) => new Date(clamp(+new Date(sent), +TIME_RANGE.earliest, +TIME_RANGE.latest)))
  .pipe(z.date());
/** A time that was damaged in the database has been written as null. */
const time = instant.nullable().transform((known) => known ?? new Date(0));
const maybeTime = instant.nullable();
const bigCount = z
  .union([z.bigint(), z.int(), z.string().regex(/^-?\d{1,16}$/)])
  .transform(BigInt)
  .refine((number) => Number.isSafeInteger(Number(number)), 'is too large');

const names = listUpToFault(text);
const namesInJson = text.refine(
  (json) => names.safeParse(attempt(() => JSON.parse(json))[1]).success,
  'must be a list of names in JSON',
);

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
    id: key,
    kind: z.enum(['person', 'agent']),
    name: key,
    email: maybeKey,
    passwordHash: maybeText,
    issuer: maybeKey,
    subject: maybeKey,
    vouchedRoles: maybeText,
    vouchedAt: maybeTime,
    deploymentRole: z.enum(DEPLOYMENT_ROLES).nullable(),
    tenantId: maybeKey,
    sponsorId: maybeKey,
    createdAt: time,
    disabledAt: maybeTime,
  }),
  membership: z.object({ tenantId: key, identityId: key, role: z.enum(TENANT_ROLES), createdAt: time }),
  token: z.object({
    id: key,
    hash: key,
    prefix: text,
    identityId: key,
    tenantId: maybeKey,
    scopes: listUpToFault(z.enum(TOKEN_SCOPES)),
    repos: names.nullable().transform((repos) => repos ?? undefined),
    visibility: z.enum(VISIBILITIES),
    createdAt: time,
    expiresAt: maybeTime,
    revokedAt: maybeTime,
    lastUsedAt: maybeTime,
  }),
  alertRule: z.object({ id: key, severity: z.enum(SEVERITIES) }),
  webhook: z.object({
    id: key,
    name: text,
    host: text,
    format: z.enum(WEBHOOK_FORMATS),
    minSeverity: z.enum(SEVERITIES),
    sealed: text,
    createdAt: time,
  }),
  publisherKey: z.object({
    id: key,
    name: text,
    publicKey: text,
    tenants: namesInJson,
    createdAt: time,
  }),
  parser: z.object({
    id: key,
    tenantId: maybeKey,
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
    id: key,
    tenantId: key,
    repoSlug: repoKey,
    url: text,
    branch: text,
    everyMinutes: maybeCount,
    tokenId: text,
    sealed: text,
    createdAt: time,
  }),
  modelChoice: z.object({ id: key, sealed: text, settingsDigest: text }),
  auditEvent: z.object({
    chain: key,
    seq: count,
    at: time,
    action: key,
    actorId: text,
    actorName: key,
    credentialId: key,
    address: text,
    requestId: text,
    target: text,
    before: maybeText,
    after: maybeText,
    hash: text,
  }),
  spoofEvent: z.object({
    id: key,
    tenantId: key,
    field: z.enum(STAMP_FIELDS),
    claimed: text,
    actual: text,
    outcome: z.enum(['overwritten', 'rejected']),
    credentialId: key,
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
  scope: z.object({ substrate: z.enum(SUBSTRATES), ownerId: key }),
  repo: z.object({
    slug: repoKey,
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
    repoSlug: repoKey,
    sourcePath: pathKey,
    digest: text,
    batchRevision: maybeText,
    parserDigest: keyWithin(64).nullable().default(null),
    chunkCount: count,
    byteCount: count,
    updatedAt: time,
  }),
  chunk: z
    .object({
      id: key,
      repoSlug: repoKey,
      sourcePath: pathKey,
      ordinal: count,
      kind: text,
      name: text,
      lineStart: maybeCount,
      lineEnd: maybeCount,
      className: keyWithin(LIMITS.classNameUtf8).nullable(),
      extends: keyWithin(LIMITS.classNameUtf8).nullable(),
      textHash: key,
      byteCount: count,
      originId: text,
      originName: text,
      ingestedAt: time,
      details: text,
      content: text,
    })
    .refine(hasFittingDetails, { path: ['details'], error: 'do not fit its kind' }),
  /** `data` is little-endian float32, in base64. */
  vector: z
    .object({
      textHash: key,
      model: key,
      windows: count,
      data: z.string().transform((base64) => new Uint8Array(Buffer.from(base64, 'base64'))),
    })
    .refine(({ windows, data }) => windows > 0 && data.length > 0 && data.length % (4 * windows) === 0, {
      path: ['data'],
      error: 'does not divide into its windows',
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
