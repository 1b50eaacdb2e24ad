'use client';

import type { ReactNode } from 'react';
import { useTenant } from '@/components/console/tenant';
import { CopyButton } from '@/components/ui/copy-button';
import { Link } from '@/components/ui/link';
import { ancestorsOf, baseName } from './paths';
import { browseHref, type Repo } from './repo';

interface PathBarProps {
  repo: Repo;
  path: string;
  children?: ReactNode;
}

export function PathBar({ repo, path, children }: PathBarProps) {
  const { slug: tenant } = useTenant();
  const labelOf = (step: string) => (step ? baseName(step).replace(/(?<=.)\/$/, '') : repo.repoSlug);
  return (
    <div className="flex min-h-8 flex-wrap items-center justify-between gap-x-4 gap-y-2">
      <nav aria-label="Path" className="min-w-0">
        <ol className="wrap-anywhere flex flex-wrap items-center gap-x-1.5 font-mono">
          {(path ? ['', ...ancestorsOf(path)] : []).map((folder) => (
            <li key={folder}>
              <Link href={browseHref(tenant, repo, { folder })} className="link">
                {labelOf(folder)}
              </Link>
              <span aria-hidden className="pl-1.5 text-muted">
                /
              </span>
            </li>
          ))}
          <li aria-current="page" className="flex items-center gap-1 font-medium">
            {labelOf(path)}
            {path && <CopyButton text={path} label="Copy path" />}
          </li>
        </ol>
      </nav>
      {children}
    </div>
  );
}
