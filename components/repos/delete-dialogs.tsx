'use client';

import { client } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { ActionDialog } from '@/components/ui/action-dialog';
import { formatBytes } from '@/components/ui/format';
import { counted } from '@/server/core/counted';
import type { Repo } from './repo';

interface DeleteDialogProps {
  repo: Repo;
  onClose: () => void;
  onDone?: () => void;
}

const whose = ({ visibility }: Repo) => (visibility === 'team' ? "the team's" : 'your private');

export function DeleteRepoDialog({ repo, onClose, onDone }: DeleteDialogProps) {
  const { slug: tenant } = useTenant();
  const { repoSlug, visibility } = repo;
  return (
    <ActionDialog
      onClose={onClose}
      title={`Delete ${repoSlug}?`}
      confirmLabel="Delete repo"
      requireTyped={repoSlug}
      action={() =>
        client.repos.remove.mutate({ tenant, repo: repoSlug, visibility, confirm: repoSlug }).then(onDone)
      }
      done="Repo deleted"
    >
      <p>
        This deletes {whose(repo)} repo, with its <strong>{counted(repo.fileCount, 'file')}</strong> and{' '}
        <strong>{counted(repo.chunkCount, 'chunk')}</strong> ({formatBytes(repo.byteCount)}).
      </p>
      <p>Your own copy is not touched. Push or upload it again to bring it back.</p>
    </ActionDialog>
  );
}

interface DeleteFileDialogProps extends DeleteDialogProps {
  file: { path: string; chunkCount: number };
}

export function DeleteFileDialog({ repo, file, onClose, onDone }: DeleteFileDialogProps) {
  const { slug: tenant } = useTenant();

  async function sendTombstone() {
    const { repoSlug, visibility } = repo;
    const deleted = [{ sourcePath: file.path }];
    const { errors } = await client.ingest.mutate({
      tenant,
      repoSlug,
      visibility,
      files: [],
      deleted,
      waitMs: 0,
    });
    // A push reports its failures inside a successful answer.
    if (errors.length > 0) throw new Error(errors.map(({ message }) => message).join(' '));
  }

  return (
    <ActionDialog
      onClose={onClose}
      title={`Delete ${file.path}?`}
      confirmLabel="Delete file"
      action={() => sendTombstone().then(onDone)}
      done="File deleted"
    >
      <p>
        This removes its <strong>{counted(file.chunkCount, 'chunk')}</strong> from {whose(repo)} repo{' '}
        {repo.repoSlug}. A later push that holds the file brings it back.
      </p>
    </ActionDialog>
  );
}
