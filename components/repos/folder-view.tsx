'use client';

import { FolderOpen, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { pushCommand } from '@/components/connect/commands';
import { useTenant } from '@/components/console/tenant';
import { type Column, DataTable } from '@/components/ui/data-table';
import { formatBytes } from '@/components/ui/format';
import { usePager } from '@/components/ui/pager';
import { TimeAgo } from '@/components/ui/time-ago';
import { DeleteFileDialog } from './delete-dialogs';
import { ENTRY_ICONS, type Entry, placeOf, useFolder } from './folder';
import { PathBar } from './path-bar';
import { baseName } from './paths';
import { browseHref, type Repo, useUnlessWritable } from './repo';

type FileEntry = Extract<Entry, { type: 'file' }>;

function EntryName({ entry }: { entry: Entry }) {
  const Icon = ENTRY_ICONS[entry.type];
  return (
    <span className="wrap-anywhere flex items-center gap-2 font-mono text-xs">
      <Icon aria-hidden className="size-3.5 shrink-0 text-muted" />
      {baseName(entry.path)}
    </span>
  );
}

const ofFile =
  (cell: Column<FileEntry>['cell']): Column<Entry>['cell'] =>
  (entry) =>
    entry.type === 'file' ? cell(entry) : '';

const COLUMNS: Column<Entry>[] = [
  { header: 'Name', className: 'w-1/2', cell: (entry) => <EntryName entry={entry} /> },
  { header: 'Chunks', numeric: true, cell: ofFile(({ chunkCount }) => chunkCount) },
  { header: 'Size', numeric: true, hideBelow: 'sm', cell: ofFile(({ byteCount }) => formatBytes(byteCount)) },
  { header: 'Updated', hideBelow: 'sm', cell: ofFile(({ updatedAt }) => <TimeAgo time={updatedAt} />) },
];

export function FolderView({ repo, folder }: { repo: Repo; folder: string }) {
  const { slug: tenant } = useTenant();
  const pager = usePager();
  const query = useFolder(repo, folder, pager.cursor);
  const unavailable = useUnlessWritable()(repo);
  const [deleting, setDeleting] = useState<FileEntry>();
  const isFilledByPush = !folder && !unavailable && repo.visibility === 'team';

  return (
    <>
      <PathBar repo={repo} path={folder} />
      <DataTable
        label="Files and folders"
        query={query}
        pager={pager}
        columns={COLUMNS}
        rowId={({ path }) => path}
        rowHref={(entry) => browseHref(tenant, repo, placeOf(entry))}
        rowMenu={(entry) => ({
          name: baseName(entry.path),
          actions:
            entry.type === 'file'
              ? [
                  {
                    label: 'Delete file',
                    icon: Trash2,
                    danger: true,
                    unavailable,
                    onSelect: () => setDeleting(entry),
                  },
                ]
              : [],
        })}
        empty={{
          icon: FolderOpen,
          title: folder ? 'No files in this folder' : 'No files in this repo',
          description: 'They were deleted, or have not been pushed yet.',
          command: isFilledByPush ? pushCommand(tenant, repo.repoSlug) : undefined,
        }}
      />
      {deleting && <DeleteFileDialog repo={repo} file={deleting} onClose={() => setDeleting(undefined)} />}
    </>
  );
}
