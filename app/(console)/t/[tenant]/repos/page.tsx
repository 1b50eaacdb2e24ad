'use client';

import { Needs } from '@/components/console/tenant';
import { RepoList } from '@/components/repos/repo-list';

export default function ReposPage() {
  return (
    <Needs permission="kb:read">
      <RepoList />
    </Needs>
  );
}
