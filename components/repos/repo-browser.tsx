'use client';

import { Trash2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useQueryStates } from 'nuqs';
import { useState } from 'react';
import { NotFound } from '@/components/console/dead-end';
import { tenantPath } from '@/components/console/navigation';
import { useTenant } from '@/components/console/tenant';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { formatBytes } from '@/components/ui/format';
import { PageHeader } from '@/components/ui/page-header';
import { QueryState } from '@/components/ui/query-state';
import { TimeAgo } from '@/components/ui/time-ago';
import { counted } from '@/server/core/counted';
import { DeleteRepoDialog } from './delete-dialogs';
import { FileTree } from './file-tree';
import { FileView } from './file-view';
import { FolderView } from './folder-view';
import { parentOf } from './paths';
import { isTeamRepo, placeParsers, type Repo, useRepos, useUnlessWritable } from './repo';
import { RepoLabels } from './repo-name';
import { Revision } from './revision';
import { UploadButton } from './upload-panel';

function RepoHeader({ repo, folder }: { repo: Repo; folder: string }) {
  const listHref = tenantPath(useTenant().slug, '/repos');
  const router = useRouter();
  const unavailable = useUnlessWritable()(repo);
  const [isDeleting, setDeleting] = useState(false);
  const counts = [
    counted(repo.fileCount, 'file'),
    counted(repo.chunkCount, 'chunk'),
    formatBytes(repo.byteCount),
  ];
  return (
    <>
      <PageHeader
        title={repo.repoSlug}
        breadcrumbs={[{ label: 'Repos', href: listHref }]}
        badges={<RepoLabels {...repo} />}
        description={
          <>
            {counts.join(' · ')} · pushed <TimeAgo time={repo.pushedAt} />{' '}
            {repo.headRevision && (
              <>
                at <Revision revision={repo.headRevision} />
              </>
            )}
          </>
        }
        actions={
          <>
            <Button icon={Trash2} unavailable={unavailable} onClick={() => setDeleting(true)}>
              Delete repo
            </Button>
            <UploadButton repo={repo} folder={folder} unavailable={unavailable} />
          </>
        }
      />
      {isDeleting && (
        <DeleteRepoDialog
          repo={repo}
          onClose={() => setDeleting(false)}
          onDone={() => router.replace(listHref)}
        />
      )}
    </>
  );
}

export function RepoBrowser() {
  const { slug: tenant } = useTenant();
  const [{ repo: name, scope, folder, file, line }] = useQueryStates(placeParsers);
  // As in the API, a link that names no scope means the team's repo.
  const isSought = (repo: Repo) =>
    repo.repoSlug === name && (scope ? repo.scope === scope : isTeamRepo(repo, tenant));

  return (
    <QueryState query={useRepos()}>
      {({ items }) => {
        const repo = items.find(isSought);
        if (!repo) return <NotFound />;
        const path = file || folder || '';
        return (
          <>
            <RepoHeader repo={repo} folder={file ? parentOf(file) : path} />
            {repo.needsResync && (
              <Callout tone="warning" title="This repo may be out of date">
                A push built on a revision that never arrived. Push the whole repo again to bring it in step.
              </Callout>
            )}
            <div className="grid items-start gap-5 xl:grid-cols-[14rem_minmax(0,1fr)]">
              <FileTree repo={repo} current={path} />
              <div key={path} className="flex min-w-0 flex-col gap-3">
                {file ? (
                  <FileView repo={repo} path={file} line={line} />
                ) : (
                  <FolderView repo={repo} folder={path} />
                )}
              </div>
            </div>
          </>
        );
      }}
    </QueryState>
  );
}
