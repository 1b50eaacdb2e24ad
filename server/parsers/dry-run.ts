import { describeIssues } from '@/server/core/names';
import { type ParserPackage, readManifest } from '@/server/core/parser-package';
import { recordSchema } from '@/server/core/record';
import { pathMatcher } from './patterns';
import type { Outcome, SandboxTask } from './sandbox';

function judge(outcome: Outcome) {
  if ('failure' in outcome) return { chunks: [], error: outcome.failure.message };
  const chunks = [];
  for (const [at, record] of outcome.records.entries()) {
    const { data, error } = recordSchema.safeParse(record);
    if (error) return { chunks: [], error: `piece ${at} is invalid: ${describeIssues(error).slice(0, 500)}` };
    const { kind, name, content, line_start: lineStart = null, line_end: lineEnd = null } = data;
    chunks.push({ kind, name, content, lineStart, lineEnd });
  }
  return { chunks, error: null };
}

/** Runs a package on its samples and stores nothing. Each has its own engine, so that the memory is its own. */
export async function dryRun(
  { source, samples, manifest: manifestText }: ParserPackage,
  tenantId: string,
  run: (task: SandboxTask) => Promise<Outcome[]>,
) {
  const manifest = readManifest(manifestText);
  const matches = pathMatcher(manifest.patterns);
  const results = [];
  for (const sample of samples) {
    const [outcome] = (await run({
      source,
      manifest,
      tenantId,
      files: [{ ...sample, repoSlug: 'samples' }],
    })) as [Outcome];
    results.push({
      sourcePath: sample.sourcePath,
      matchesPatterns: matches(sample.sourcePath),
      durationMs: Math.ceil(outcome.durationMs),
      memoryBytes: outcome.memoryBytes,
      ...judge(outcome),
    });
  }
  return results;
}
