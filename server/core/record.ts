import { isPlainObject } from 'es-toolkit';
// A namespace import lets the CLI's bundle leave out what it does not use of zod.
import * as z from 'zod';
import { repoSlug, sourcePath, tenantSlug } from './names';

const nonEmpty = z.string().min(1, 'must not be empty');
const line = z
  .int()
  .min(1)
  .max(2 ** 30);

/** `parsed-chunk-v1`. */
export const recordSchema = z.strictObject({
  schemaVersion: z.literal('1.0.0'),
  tenantId: tenantSlug,
  repoSlug,
  rootKind: z.enum(['neo-workspace', 'bare-repo', 'external-source']),
  sourcePath,
  content: z.string(),
  hashInputs: z
    .array(z.string())
    .min(1)
    .refine((fields) => new Set(fields).size === fields.length, 'must not repeat a field'),
  parserId: nonEmpty,
  parserVersion: z.string().regex(/^\d+\.\d+\.\d+(?:[-+].*)?$/, 'must look like 1.2.3'),
  kind: z.string(),
  name: nonEmpty,
  line_start: line.optional(),
  line_end: line.optional(),
  className: z.string().optional(),
  extends: z.string().optional(),
  // Passed through untouched, because it may be hashed.
  customMeta: z.custom<object>(isPlainObject, 'must be an object').optional(),
});

export type ChunkRecord = z.infer<typeof recordSchema>;

/** What a raw entry may say about its records. Other keys are ignored. */
export const rawEntrySchema = z
  .object(recordSchema.shape)
  .omit({ schemaVersion: true, tenantId: true, hashInputs: true })
  .extend({ encoding: z.unknown() })
  .partial()
  .required({ content: true, sourcePath: true, repoSlug: true });

export const RAW_DEFAULTS = {
  schemaVersion: '1.0.0',
  rootKind: 'external-source',
  parserId: 'raw-text',
  parserVersion: '1.0.0',
  kind: 'doc-section',
  hashInputs: ['kind', 'name', 'content', 'sourcePath', 'parserId', 'parserVersion'],
} satisfies Partial<ChunkRecord>;
