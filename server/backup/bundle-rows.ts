import { z } from 'zod';
import type { Substrate } from '@/server/core/access';
import { textToEmbed } from '@/server/core/chunk';
import { sha256 } from '@/server/core/ids';
import { parseWithinLimits } from '@/server/core/json-limits';
import { memoryRow, SUMMARY_CATEGORIES, SUMMARY_PREFIX, summaryRow } from '@/server/core/memory';
import { listUpToFault, plainText, repoSlug, sourcePath, tenantSlug } from '@/server/core/names';
import type { Row } from '@/server/core/rows';
import { fitKey, storableClassName } from '@/server/core/storable';
import { storableText } from '@/server/core/text';
import { bundleTime } from './bundle-time';

export interface BundleRow {
  substrate: Substrate;
  /** A tenant's slug. In Neo.mjs a user is a tenant, so their memories go to that tenant's team. */
  owner: string | undefined;
  /** A chunk that names a tenant goes to no other, even if that name is no valid slug. */
  namesTenant?: boolean;
  /** The name of the agent that alone may read it. */
  privateTo?: string;
  row: Row<'chunk'>;
}

const AGENT_NAME_BYTES = 300;

const text = z.string().transform(storableText);
/** A tool that has rewritten a bundle may have put its numbers in quotes. */
const numeric = (number: z.ZodNumber) =>
  z.preprocess((sent) => (typeof sent === 'string' && sent.trim() ? Number(sent) : sent), number);
const line = numeric(z.int32().min(1)).nullable().catch(null);
const score = numeric(z.number().min(0).max(100)).transform(Math.round).catch(0);
const withoutAt = (name: string | undefined) => name?.replace(/^@/, '');
const slugOf = (name: string | undefined) => tenantSlug.safeParse(withoutAt(name)).data;

/** Lists and objects are stored as JSON strings. */
const unpacked = z
  .unknown()
  .optional()
  .transform((value) => {
    try {
      return typeof value === 'string' ? parseWithinLimits(value) : value;
    } catch {
      return undefined;
    }
  });

const rowWith = <Metadata extends z.ZodRawShape>(metadata: Metadata) =>
  z.object({ id: plainText(300), document: text.nullish(), metadata: z.object(metadata) });

const chunk = rowWith({
  tenantId: z.string().optional(),
  repoSlug: repoSlug.default('neo'),
  source: sourcePath,
  content: text.optional(),
  description: text.optional(),
  name: text.optional(),
  type: text.default('doc-section'),
  visibility: z.string().default('team'),
  originAgentIdentity: text.optional(),
  ingestedAt: z.preprocess((sent) => sent || undefined, bundleTime.default(new Date(0))),
  line_start: line,
  line_end: line,
  className: text.optional(),
  extends: text.optional(),
  schemaVersion: z.string().optional(),
  rootKind: z.string().optional(),
  parserId: z.string().optional(),
  parserVersion: z.string().optional(),
  hashInputs: unpacked,
  customMeta: unpacked,
});

function readChunk(sent: unknown): BundleRow {
  const { id, document, metadata } = chunk.parse(sent);
  const { schemaVersion, rootKind, parserId, parserVersion, hashInputs, customMeta } = metadata;
  const [content, name] = [
    document ?? metadata.content ?? metadata.description ?? '',
    metadata.name || metadata.source,
  ];
  const originName = withoutAt(metadata.originAgentIdentity) || metadata.tenantId || 'import';
  const row = {
    id,
    repoSlug: metadata.repoSlug,
    sourcePath: metadata.source,
    ordinal: 0,
    kind: metadata.type,
    name,
    lineStart: metadata.line_start,
    lineEnd: metadata.line_end,
    className: storableClassName(metadata.className),
    extends: storableClassName(metadata.extends),
    textHash: sha256(textToEmbed({ name, content })),
    byteCount: Buffer.byteLength(content),
    originId: 'import',
    originName,
    ingestedAt: metadata.ingestedAt,
    details: JSON.stringify({ schemaVersion, rootKind, parserId, parserVersion, hashInputs, customMeta }),
    content,
  };
  return {
    substrate: 'kb',
    owner: slugOf(metadata.tenantId),
    namesTenant: metadata.tenantId !== undefined,
    row,
    ...(metadata.visibility !== 'team' && { privateTo: fitKey(originName, AGENT_NAME_BYTES) }),
  };
}

const remembered = {
  sessionId: plainText(200),
  timestamp: bundleTime,
  userId: text.optional(),
  agentIdentity: text.optional(),
};

function placed({ sessionId, timestamp, userId, agentIdentity }: z.infer<z.ZodObject<typeof remembered>>) {
  const provenance = {
    sessionId,
    at: timestamp,
    originId: 'import',
    originName: withoutAt(agentIdentity ?? userId) ?? 'import',
  };
  const user = userId === 'shared' ? undefined : withoutAt(userId);
  const owner = slugOf(user);
  return {
    provenance,
    substrate: 'memory',
    owner,
    // They go to whichever tenant takes the unowned, whose team they were never shared with.
    ...(user && !owner && { privateTo: fitKey(user, AGENT_NAME_BYTES) }),
  } as const;
}

const memory = rowWith({
  ...remembered,
  prompt: z.string(),
  thought: z.string().default(''),
  response: z.string(),
  agent: z.string().optional(),
  model: z.string().optional(),
  amountToolCalls: numeric(z.int()).optional().catch(undefined),
  toolsUsed: unpacked.pipe(listUpToFault(z.string()).optional()).catch(undefined),
});

function readMemory(sent: unknown): BundleRow {
  const { id, metadata } = memory.parse(sent);
  if (id.startsWith(SUMMARY_PREFIX)) throw new Error(`id: only a summary's starts with ${SUMMARY_PREFIX}`);
  const { provenance, ...place } = placed(metadata);
  return { ...place, row: memoryRow(id, metadata, provenance) };
}

const summary = rowWith({
  ...remembered,
  title: z.string().default(''),
  category: z.string().trim().toLowerCase().pipe(z.enum(SUMMARY_CATEGORIES)).catch('other'),
  memoryCount: numeric(z.int()).catch(0),
  quality: score,
  productivity: score,
  impact: score,
  complexity: score,
  technologies: z.string().default(''),
});

function readSummary(sent: unknown): BundleRow {
  const { document, metadata } = summary.parse(sent);
  const { sessionId, timestamp, userId, agentIdentity, technologies, ...facts } = metadata;
  const { provenance, ...place } = placed(metadata);
  return {
    ...place,
    row: summaryRow(
      {
        ...facts,
        summary: document ?? '',
        technologies: technologies
          .split(',')
          .map((name) => name.trim())
          .filter(Boolean),
      },
      provenance,
    ),
  };
}

export const READERS = [
  { subfolder: 'kb', prefix: 'knowledge-base-backup-', read: readChunk },
  { subfolder: 'mc', prefix: 'memory-backup-', read: readMemory },
  { subfolder: 'mc', prefix: 'summaries-backup-', read: readSummary },
];
