'use client';

import { ChevronRight, File } from 'lucide-react';
import { useState } from 'react';
import { useTenant } from '@/components/console/tenant';
import { cn } from '@/components/ui/cn';
import { Link } from '@/components/ui/link';
import { Skeleton } from '@/components/ui/skeleton';
import { useFolder } from './folder';
import { baseName } from './paths';
import { browseHref, type Repo } from './repo';

interface BranchProps {
  repo: Repo;
  path: string;
  /** The file or folder being viewed. */
  current: string;
}

const rowClasses =
  'flex h-7 w-full items-center gap-1.5 rounded-md px-1.5 text-left -outline-offset-2 hover:bg-subtle';

function FolderRow(props: BranchProps) {
  const { path, current } = props;
  const holdsCurrent = current.startsWith(path);
  const [isOpen, setOpen] = useState(holdsCurrent);
  const [seen, setSeen] = useState(current);
  if (seen !== current) {
    setSeen(current);
    if (holdsCurrent) setOpen(true);
  }
  return (
    <>
      <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)} className={rowClasses}>
        <ChevronRight aria-hidden className={cn('size-3.5 shrink-0 text-muted', isOpen && 'rotate-90')} />
        <span className="truncate">{baseName(path)}</span>
      </button>
      {isOpen && (
        <div className="ml-3 border-l pl-1">
          <Branch {...props} />
        </div>
      )}
    </>
  );
}

function FileRow({ repo, path, current }: BranchProps) {
  return (
    <Link
      href={browseHref(useTenant().slug, repo, { file: path })}
      title={baseName(path)}
      aria-current={path === current ? 'page' : undefined}
      className={cn(rowClasses, path === current && 'bg-accent-soft text-accent')}
    >
      <File aria-hidden className="size-3.5 shrink-0 text-muted" />
      <span className="truncate">{baseName(path)}</span>
    </Link>
  );
}

/** A folder's entries are fetched when it is opened, so the size of the repo does not matter. */
function Branch({ repo, path, current }: BranchProps) {
  const { slug: tenant } = useTenant();
  const { data, error } = useFolder(repo, path);
  if (!data)
    return error ? <p className="p-1.5 text-danger">Failed to load</p> : <Skeleton className="m-2 h-3" />;
  return (
    <ul>
      {data.items.map((entry) => {
        const Row = entry.type === 'folder' ? FolderRow : FileRow;
        return (
          <li key={entry.path}>
            <Row repo={repo} path={entry.path} current={current} />
          </li>
        );
      })}
      {data.nextCursor && (
        <li>
          <Link
            href={browseHref(tenant, repo, { folder: path })}
            className={cn(rowClasses, 'font-sans text-accent')}
          >
            Open the folder for more
          </Link>
        </li>
      )}
    </ul>
  );
}

export function FileTree({ repo, current }: Omit<BranchProps, 'path'>) {
  return (
    <nav
      aria-label="File tree"
      className="sticky top-4 max-h-[calc(100dvh-2rem)] overflow-y-auto rounded-lg border bg-surface p-1.5 font-mono text-xs max-xl:hidden"
    >
      <Branch repo={repo} path="" current={current} />
    </nav>
  );
}
