'use client';

import { FolderGit2, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { useFirstPush } from '@/components/connect/use-first-push';
import { useTenant } from '@/components/console/tenant';
import { type Column, DataTable } from '@/components/ui/data-table';
import { formatBytes } from '@/components/ui/format';
import type { Query } from '@/components/ui/query-state';
import { TimeAgo } from '@/components/ui/time-ago';
import { DeleteRepoDialog } from './delete-dialogs';
import { browseHref, isTeamRepo, type Repo, useUnlessWritable } from './repo';
import { RepoName } from './repo-name';

export const COUNT_COLUMNS: Column<Pick<Repo, 'fileCount' | 'chunkCount' | 'byteCount' | 'pushedAt'>>[] = [
  { header: 'Files', numeric: true, cell: ({ fileCount }) => fileCount },
  { header: 'Chunks', numeric: true, hideBelow: 'sm', cell: ({ chunkCount }) => chunkCount },
  { header: 'Size', numeric: true, hideBelow: 'md', cell: ({ byteCount }) => formatBytes(byteCount) },
  { header: 'Last push', hideBelow: 'sm', cell: ({ pushedAt }) => <TimeAgo time={pushedAt} /> },
];

interface RepoTableProps {
  query: Query<readonly Repo[]>;
  filters?: { active: boolean; clear: () => void };
}

export function RepoTable({ query, filters }: RepoTableProps) {
  const { slug: tenant } = useTenant();
  const unlessWritable = useUnlessWritable();
  const [deleting, setDeleting] = useState<Repo>();
  const nameColumn: Column<Repo> = {
    header: 'Repo',
    cell: (repo) => <RepoName name={repo.repoSlug} {...repo} isTeam={isTeamRepo(repo, tenant)} />,
  };

  return (
    <>
      <DataTable
        label="Repos"
        query={query}
        filters={filters}
        columns={[nameColumn, ...COUNT_COLUMNS]}
        rowId={({ scope, repoSlug }) => `${scope} ${repoSlug}`}
        rowHref={(repo) => browseHref(tenant, repo)}
        rowMenu={(repo) => ({
          id: repo.repoSlug,
          name: repo.repoSlug,
          actions: [
            {
              label: 'Delete repo',
              icon: Trash2,
              danger: true,
              unavailable: unlessWritable(repo),
              onSelect: () => setDeleting(repo),
            },
          ],
        })}
        empty={{
          icon: FolderGit2,
          title: 'No repos yet',
          description: 'Push a folder with the CLI, or upload files, and search finds them at once.',
          ...useFirstPush(),
        }}
      />
      {deleting && <DeleteRepoDialog repo={deleting} onClose={() => setDeleting(undefined)} />}
    </>
  );
}
