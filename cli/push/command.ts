import { type Command, Option, type OptionValues } from 'commander';
import { type Client, connect, tenantCommand, tenantOf } from '@/cli/client';
import { note } from '@/cli/output';
import { localParser } from '@/cli/parser/local';
import { awaitVectors } from './await-vectors';
import { reportDryRun, reportPush } from './report';
import { sendNeeded, type Target } from './send';
import { commitSource, folderSource } from './source';
import { surveySource } from './survey';

/** How often to start over when the repo changes, or the server restarts, during a push. */
const COMPARISONS = 3;
/** Long enough for a database to fail over, or a server to restart. */
const PATIENCE_SECONDS = 120;
const HOOK_SECONDS = { toAnswer: 3, toFinish: 120 };

/** In a git hook, someone is waiting. */
async function giveUpEarly(client: Client) {
  const after = (seconds: number, what: string) =>
    setTimeout(() => {
      note(`bulkhead: ${what} within ${seconds} s.`);
      process.exit(1);
    }, seconds * 1000).unref();
  after(HOOK_SECONDS.toFinish, 'The push did not finish');
  const unanswered = after(HOOK_SECONDS.toAnswer, 'The server did not answer');
  await client.me.query();
  clearTimeout(unanswered);
}

async function push(folder: string, options: OptionValues) {
  const startedAt = performance.now();
  const client = connect(options, { patienceSeconds: PATIENCE_SECONDS });
  if (options.inHook) await giveUpEarly(client);
  const source = await (options.commit ? commitSource(folder, options.commit) : folderSource(folder));
  const { tenant, repo: repoSlug, branch = source.branch, confirmDeletions, switchBranch, dryRun } = options;
  const target: Target = {
    tenant,
    repoSlug,
    branch,
    confirmDeletions,
    visibility: options.private ? 'private' : undefined,
  };
  const parse = options.parser
    ? await localParser(options.parser, await tenantOf(client, options), repoSlug)
    : undefined;
  const survey = surveySource(source, parse !== undefined);
  if (survey.files.length === 0 && !confirmDeletions) {
    const causes = survey.skipped
      .slice(0, 3)
      .map(({ sourcePath, reason }) => ` ${sourcePath} was skipped: ${reason}.`);
    throw new Error(`${source.name} holds no text file to push. Nothing was changed.${causes.join('')}`);
  }

  for (let comparison = 1; ; comparison++) {
    const plan = await client.sync.query({ ...target, files: survey.files, switchBranch, dryRun });
    if (dryRun) return reportDryRun(options, plan, survey);
    if (plan.obstacle) throw new Error(plan.obstacle);
    const { embeddingsNeeded, ...sent } = await sendNeeded(client, target, source, survey, plan, parse);
    if (comparison < COMPARISONS && sent.errors.some(({ code }) => code === 'KB_SYNC_OUTDATED')) continue;
    const { pending, errors } = await awaitVectors(client, target, options.wait);
    return reportPush(options, {
      repoSlug,
      tenantId: plan.tenantId,
      revision: source.revision ?? null,
      totalFiles: survey.files.length,
      sentFiles: plan.needed.length,
      ...sent,
      errors: [...sent.errors, ...errors],
      embeddingsGenerated: Math.max(0, embeddingsNeeded - pending),
      pending,
      durationMs: Math.round(performance.now() - startedAt),
    });
  }
}

export function addPushCommand(program: Command) {
  tenantCommand(
    program,
    'push [dir]',
    'make a repo match a folder (default: this one), sending only what differs',
  )
    .requiredOption('--repo <slug>', "the repo's name, such as acme/api")
    .option('--private', "store it for this token's identity alone")
    .option('--commit <rev>', "push this commit's files instead of the working tree")
    .option('--branch <name>', 'the branch that the files are from (default: the checked-out one)')
    .option('--switch-branch', 'let the repo follow this branch from now on')
    .option('--confirm-deletions', 'go ahead although most of the repo would be deleted')
    .option('--parser <file>', 'run this parser here on the files that it matches, and send its records')
    .option('--dry-run', 'show what would be sent and deleted, and change nothing')
    .option('--no-wait', 'return once the text is stored, without waiting for embedding')
    .addOption(new Option('--in-hook').hideHelp())
    .action((folder = '.', options) => push(folder, options));
}
