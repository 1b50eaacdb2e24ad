import { type Command, Option } from 'commander';
import { difference } from 'es-toolkit';
import { counted } from '@/server/core/counted';
import type { Outputs } from '@/server/routers/root';
import { repeated, wholeNumber } from './arguments';
import { connect, tenantCommand } from './client';
import { inert, note, report, styled, table } from './output';

const PREVIEW = { lines: 6, characters: 160 };

function describeHit(hit: Outputs['search']['results'][number], full: boolean) {
  const place = hit.lineStart
    ? `${hit.sourcePath}:${hit.lineStart}-${hit.lineEnd ?? hit.lineStart}`
    : hit.sourcePath;
  const labels = [
    hit.repoSlug,
    hit.tenantId === 'neo-shared' && 'shared',
    hit.visibility === 'private' && 'private',
  ];
  const lines = hit.content.trimEnd().split('\n');
  const written = lines.filter((line) => line.trim());
  const preview = written
    .slice(0, PREVIEW.lines)
    .map((line) => line.slice(0, PREVIEW.characters).toWellFormed());
  const shown = full ? lines : [...preview, ...(written.length > PREVIEW.lines ? ['…'] : [])];
  return [
    `${styled('bold', place)}  ${styled('dim', labels.filter(Boolean).join(', '))}`,
    ...shown.map((line) => `    ${inert(line)}`),
    '',
  ];
}

export function addContentCommands(program: Command) {
  tenantCommand(program, 'search <query...>', "search the tenant's repos and the shared ones")
    .option('-n, --limit <count>', 'how many results', wholeNumber, 10)
    .addOption(
      new Option('--mode <mode>', 'how to rank').choices(['hybrid', 'vector', 'keyword']).default('hybrid'),
    )
    .option('--repo <slug>', 'search this repo only; may be repeated', repeated)
    .option('--path <path>', 'search this folder or file only; may be repeated', repeated)
    .option('--language <name>', 'search this language only, such as python; may be repeated', repeated)
    .option('--kind <kind>', 'return this kind only, such as function; may be repeated', repeated)
    .option('--full', 'print each passage whole')
    .action(async (words: string[], options) => {
      const {
        tenant,
        limit,
        mode,
        repo: repos,
        path: paths,
        language: languages,
        kind: kinds,
        full,
      } = options;
      const client = connect(options);
      const answer = await client.search.query({
        tenant,
        query: words.join(' '),
        limit,
        mode,
        repos,
        paths,
        languages,
        kinds,
      });
      if (answer.degradedReason) note(answer.degradedReason);
      if (repos && answer.results.length === 0) {
        const known = (await client.repos.list.query({ tenant })).items.map(({ repoSlug }) => repoSlug);
        for (const slug of difference(repos, known))
          note(`There is no repo ${slug}. See "bulkhead repo list".`);
      }
      report(options, answer, () =>
        answer.results.length > 0 ? answer.results.flatMap((hit) => describeHit(hit, full)) : ['No results.'],
      );
    });

  const repo = program.command('repo').description('list and delete repos');

  tenantCommand(repo, 'list', 'list the repos that the token can read').action(async (options) => {
    const answer = await connect(options).repos.list.query({ tenant: options.tenant });
    const rows = answer.items.map((row) => [
      row.repoSlug,
      row.tenantId,
      row.visibility,
      row.fileCount,
      row.chunkCount,
      row.pushedAt,
    ]);
    report(options, answer, () => table(['REPO', 'TENANT', 'VISIBILITY', 'FILES', 'CHUNKS', 'PUSHED'], rows));
  });

  tenantCommand(repo, 'delete <slug>', 'delete a repo')
    .requiredOption('--yes', 'confirm the deletion')
    .option('--private', "delete your private repo of that name, not the team's")
    .action(async (slug: string, options) => {
      const visibility = options.private ? 'private' : undefined;
      const removed = await connect(options).repos.remove.mutate({
        tenant: options.tenant,
        repo: slug,
        confirm: slug,
        visibility,
      });
      report(options, removed, () => [
        `Deleted ${inert(slug)}: ${counted(removed.filesRemoved, 'file')}, ${counted(removed.chunksRemoved, 'chunk')}.`,
      ]);
    });
}
