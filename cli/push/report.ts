import type { ClientOptions } from '@/cli/client';
import { inert, note, report } from '@/cli/output';
import { counted } from '@/server/core/counted';
import type { PushError, PushWarning } from '@/server/core/push-report';
import type { Outputs } from '@/server/routers/root';
import type { Survey } from './survey';

const NOTICES_SHOWN = 20;

export interface PushResult
  extends Record<
    | 'totalFiles'
    | 'sentFiles'
    | 'changedFiles'
    | 'ingested'
    | 'deleted'
    | 'embeddingsGenerated'
    | 'pending'
    | 'durationMs',
    number
  > {
  repoSlug: string;
  tenantId: string;
  revision: string | null;
  errors: PushError[];
  warnings: PushWarning[];
}

function noteAll(kind: string, notices: { code: string; message: string }[]) {
  for (const { code, message } of notices.slice(0, NOTICES_SHOWN)) note(`${kind}: ${message} [${code}]`);
  if (notices.length > NOTICES_SHOWN)
    note(`… and ${counted(notices.length - NOTICES_SHOWN, `more ${kind}`)}; --json lists them.`);
}

export function reportPush(options: ClientOptions, result: PushResult) {
  if (!options.json) noteAll('warning', result.warnings);
  noteAll('error', result.errors);
  const facts = [
    `${counted(result.totalFiles, 'file')} (${result.changedFiles.toLocaleString('en')} changed)`,
    `${counted(result.ingested, 'chunk')} (${result.embeddingsGenerated.toLocaleString('en')} embedded)`,
    result.deleted > 0 && `${counted(result.deleted, 'chunk')} deleted`,
    result.pending > 0 && `${counted(result.pending, 'chunk')} waiting for vectors`,
    result.errors.length > 0 && counted(result.errors.length, 'error'),
  ];
  const seconds = (result.durationMs / 1000).toFixed(1);
  report(options, result, () => [
    inert(`${result.repoSlug} in ${result.tenantId}: ${facts.filter(Boolean).join(', ')}, in ${seconds} s.`),
  ]);
  if (result.errors.length > 0) process.exitCode = 1;
}

export function reportDryRun(
  options: ClientOptions,
  { syncId, ...plan }: Outputs['sync'],
  { files, skipped }: Survey,
) {
  const lines = [
    ...plan.needed.map((path) => `send    ${path}`),
    ...plan.deletedPaths.map((path) => `delete  ${path}`),
    ...skipped.map(({ sourcePath, reason }) => `skip    ${sourcePath}: ${reason}`),
    `Would send ${plan.needed.length.toLocaleString('en')} of ${counted(files.length, 'file')}, and delete ${plan.deletions.toLocaleString('en')}.`,
  ];
  report(options, { ...plan, skipped }, () => lines.map(inert));
  if (!plan.obstacle) return;
  note(plan.obstacle);
  process.exitCode = 1;
}
