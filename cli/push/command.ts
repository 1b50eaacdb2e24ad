import { realpathSync, statSync } from 'node:fs';
import type { Command } from 'commander';
import { connect, tenantCommand, tenantOf } from '@/cli/client';
import { counted, inert, note, report } from '@/cli/output';
import { localParser } from '@/cli/parser/local';
import { awaitVectors } from './await-vectors';
import { isUnderGit, revisionOf } from './git';
import { listPaths } from './list-paths';
import { sendFolder, type Target } from './send';

const NOTICES_SHOWN = 20;

function noteAll(kind: string, notices: { code: string; message: string }[]) {
  for (const { code, message } of notices.slice(0, NOTICES_SHOWN)) note(`${kind}: ${message} [${code}]`);
  if (notices.length > NOTICES_SHOWN)
    note(`… and ${counted(notices.length - NOTICES_SHOWN, `more ${kind}`)}; --json lists them.`);
}

export function addPushCommand(program: Command) {
  tenantCommand(program, 'push [dir]', 'make a repo match a folder (default: this one)')
    .requiredOption('--repo <slug>', "the repo's name, such as acme/api")
    .option('--private', "store it for this token's identity alone")
    .option('--parser <file>', 'run this parser here on the files that it matches, and send its records')
    .option('--no-wait', 'return once the text is stored, without waiting for embedding')
    .action(async (folder = '.', options) => {
      const startedAt = performance.now();
      const client = connect(options);
      if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
        throw new Error(`${folder} is not a folder.`);
      const root = realpathSync.native(folder);
      const target: Target = {
        tenant: options.tenant,
        repoSlug: options.repo,
        visibility: options.private ? 'private' : undefined,
      };
      const parse = options.parser
        ? await localParser(options.parser, await tenantOf(client, options), target.repoSlug)
        : undefined;
      const underGit = await isUnderGit(root);
      const [paths, revision] = await Promise.all([
        listPaths(root, underGit),
        underGit ? revisionOf(root) : undefined,
      ]);

      const { embeddingsNeeded, ...sent } = await sendFolder(client, target, root, paths, revision, parse);
      const { pending, errors } = await awaitVectors(client, target, options.wait);
      const result = {
        repoSlug: target.repoSlug,
        ...sent,
        errors: [...sent.errors, ...errors],
        embeddingsGenerated: Math.max(0, embeddingsNeeded - pending),
        pending,
        durationMs: Math.round(performance.now() - startedAt),
      };

      if (!options.json) noteAll('warning', result.warnings);
      noteAll('error', result.errors);
      const facts = [
        `${counted(result.totalFiles, 'file')} (${result.changedFiles.toLocaleString('en')} changed)`,
        `${counted(result.ingested, 'chunk')} (${result.embeddingsGenerated.toLocaleString('en')} embedded)`,
        result.deleted > 0 && `${counted(result.deleted, 'chunk')} deleted`,
        pending > 0 && `${counted(pending, 'chunk')} waiting for vectors`,
        result.errors.length > 0 && counted(result.errors.length, 'error'),
      ];
      const seconds = (result.durationMs / 1000).toFixed(1);
      report(options, result, () => [
        inert(
          `${result.repoSlug} in ${result.tenantId}: ${facts.filter(Boolean).join(', ')}, in ${seconds} s.`,
        ),
      ]);
      if (result.errors.length > 0) process.exitCode = 1;
    });
}
