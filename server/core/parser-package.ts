// Shared with the console, so it imports nothing of Node's.
import { attempt, sumBy } from 'es-toolkit';
// A namespace import lets the CLI's bundle leave out what it does not use of zod.
import * as z from 'zod';
import { badField, messageOf } from './errors';
import { LIMITS } from './limits';
import { describeIssues, plainText, sourcePath, utf8Length } from './names';

export const PARSER_ORIGINS = ['installed', 'signed', 'submitted'] as const;

/** Only `approved` runs. `disabled` means that its publisher key is no longer trusted. */
export const PARSER_STATUSES = [
  'pending',
  'approved',
  'rejected',
  'revoked',
  'superseded',
  'withdrawn',
  'disabled',
] as const;
export type ParserStatus = (typeof PARSER_STATUSES)[number];

export const SHIPPED_PARSERS = [
  {
    parserId: 'raw-text',
    description:
      'Takes every file that no plug-in takes: code by its syntax, Markdown by its headings, documents and plain text.',
  },
];

export const PACKAGE_FILES = {
  manifest: 'parser.json',
  source: 'parser.js',
  signature: 'parser.sig',
  samples: 'samples',
} as const;

const count = (text: string, marks: RegExp) => text.match(marks)?.length ?? 0;

/** Patterns are matched outside the sandbox, so none may be able to backtrack for long. */
const filePattern = plainText(100)
  .regex(
    /^(?!\/)[\p{L}\p{N}_ ./*@-]*(\{[\p{L}\p{N}_.,-]+\}[\p{L}\p{N}_ ./*@-]*)?$/u,
    'may use *, ** and one {a,b}, and must not start with /',
  )
  .refine(
    (pattern) =>
      count(pattern, /\*\*/g) <= 2 &&
      pattern.split('/').every((part) => part === '**' || count(part, /\*/g) <= 1),
    'may have one * in each part of the path, and two **',
  );

const manifestSchema = z.strictObject({
  id: z
    .string()
    .regex(/^[a-z0-9][a-z0-9._-]{0,63}$/, 'must be 1 to 64 of a-z, 0-9, dots, hyphens and underscores')
    .refine(
      (id) => !id.startsWith('bulkhead') && SHIPPED_PARSERS.every(({ parserId }) => parserId !== id),
      'is kept for the parsers that ship with Bulkhead',
    ),
  version: z
    .string()
    .max(50)
    .regex(/^\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/, 'must look like 1.2.3'),
  description: plainText(300).optional(),
  patterns: z.array(filePattern).max(20),
});
export type Manifest = z.infer<typeof manifestSchema>;

export const signatureSchema = z.object({
  keyId: z.string().regex(/^[0-9a-f]{64}$/, 'must be 64 hexadecimal digits'),
  value: z.base64().length(88, 'must be an Ed25519 signature in base64'),
});

const exactUtf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** Guesses no encoding and keeps a byte order mark, because the digest covers every byte. */
export function exactText(bytes: Uint8Array, fileName: string) {
  const [, text] = attempt(() => exactUtf8.decode(bytes));
  if (text === null || text.includes('\0'))
    throw new Error(`${fileName} is not UTF-8 text. Save it as UTF-8.`);
  return text;
}

/** Reads one of a package's JSON files, or says what is wrong with it. */
export function readJsonFile<Value>(file: 'manifest' | 'signature', schema: z.ZodType<Value>, text: string) {
  let json: unknown;
  try {
    json = JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch (error) {
    throw badField(file, `${PACKAGE_FILES[file]} is not JSON: ${messageOf(error).replace(/\s+/g, ' ')}`);
  }
  const { data, error } = schema.safeParse(json, {
    error: ({ input }) => (input === undefined ? 'is missing' : undefined),
  });
  if (error) throw badField(file, `${PACKAGE_FILES[file]}: ${describeIssues(error)}`);
  return data;
}

export const readManifest = (text: string) => readJsonFile('manifest', manifestSchema, text);

export const samplesSchema = z
  .array(z.object({ sourcePath, content: z.string() }))
  .max(LIMITS.parserSamples, `must be at most ${LIMITS.parserSamples} files`)
  .refine(
    (samples) => sumBy(samples, ({ content }) => utf8Length(content)) <= LIMITS.parserSampleBytes,
    `must be at most ${LIMITS.parserSampleBytes / 1024} KiB together`,
  );
export type Sample = z.infer<typeof samplesSchema>[number];

/** Manifest and bundle travel as text, because the digest covers their very bytes. */
export const packageSchema = z.object({
  manifest: plainText(LIMITS.parserManifestCharacters).describe('The text of parser.json.'),
  source: plainText(Number.MAX_SAFE_INTEGER)
    .refine(
      (source) => utf8Length(source) <= LIMITS.parserBundleBytes,
      `must be at most ${LIMITS.parserBundleBytes / 1024} KiB`,
    )
    .describe('The text of parser.js: one ES module with no imports.'),
  samples: samplesSchema.default([]).describe('Files for the dry run. Operators and auditors can read them.'),
});
export type ParserPackage = z.infer<typeof packageSchema>;

export const submissionSchema = packageSchema.extend({ signature: signatureSchema.optional() });
export type Submission = z.infer<typeof submissionSchema>;
