'use client';

import { useQuery } from '@tanstack/react-query';
import { FolderGit2 } from 'lucide-react';
import { api } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { Activity } from '@/components/overview/activity';
import { browseHref } from '@/components/repos/repo';
import { RepoName } from '@/components/repos/repo-name';
import { COUNT_COLUMNS } from '@/components/repos/repo-table';
import { type Column, DataTable, loadedRows } from '@/components/ui/data-table';
import { QueryState } from '@/components/ui/query-state';
import { Section } from '@/components/ui/section';
import { FirstSteps } from './first-steps';
import { IndexCard } from './index-card';
import { QuotaCard, SpoofModeCard, type Usage } from './usage-cards';

const COLUMNS: Column<Usage['teamRepos'][number]>[] = [
  {
    header: 'Repo',
    cell: ({ repoSlug, needsResync }) => <RepoName name={repoSlug} needsResync={needsResync} />,
  },
  ...COUNT_COLUMNS,
];

function TeamRepos({ repos }: { repos: Usage['teamRepos'] }) {
  const { slug, unless } = useTenant();
  return (
    <Section title="Team repos">
      <DataTable
        label="Team repos"
        query={loadedRows(repos)}
        columns={COLUMNS}
        rowId={({ repoSlug }) => repoSlug}
        rowHref={unless('kb:read') ? undefined : (repo) => browseHref(slug, repo)}
        empty={{
          icon: FolderGit2,
          title: 'No team repos',
          description: 'All that this tenant holds is private.',
        }}
      />
    </Section>
  );
}

/** Counts and health, for admins, operators and auditors. It shows no content. */
export function Oversight() {
  const { slug: tenant, status } = useTenant();
  const query = useQuery(api.tenants.usage.queryOptions({ tenant }, { refetchInterval: 15_000 }));
  return (
    <QueryState query={query}>
      {(counts) => (
        <>
          {counts.usage.repos === 0 && status === 'active' && <FirstSteps />}
          <QuotaCard {...counts} />
          <Activity tenant={tenant} />
          {counts.usage.repos > 0 && <TeamRepos repos={counts.teamRepos} />}
          <div className="grid gap-4 md:grid-cols-2">
            <SpoofModeCard />
            <IndexCard />
          </div>
        </>
      )}
    </QueryState>
  );
}
