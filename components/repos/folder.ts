import { useQuery } from '@tanstack/react-query';
import { sortBy } from 'es-toolkit';
import { File, Folder } from 'lucide-react';
import { api, type Outputs } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { addressOf, type Place, type Repo } from './repo';

type FolderPage = Outputs['repos']['folder'];
export type Entry = FolderPage['items'][number];

export const ENTRY_ICONS = { folder: Folder, file: File };

export const placeOf = ({ type, path }: Entry): Place =>
  type === 'folder' ? { folder: path } : { file: path };

const foldersFirst = (page: FolderPage) => ({
  ...page,
  items: sortBy(page.items, [({ type }) => (type === 'folder' ? 0 : 1)]),
});

export function useFolder(repo: Repo, folder: string, cursor?: string) {
  const input = { tenant: useTenant().slug, ...addressOf(repo), path: folder || undefined, cursor };
  return useQuery(api.repos.folder.queryOptions(input, { select: foldersFirst }));
}
