'use client';

import { orderBy } from 'es-toolkit';
import { useRouter } from 'next/navigation';
import { tenantPath } from '@/components/console/navigation';
import { useTenant } from '@/components/console/tenant';
import { pushHref } from '@/components/pushes/push';
import { PushTable } from '@/components/pushes/push-table';
import { useRepos } from '@/components/repos/repo';
import { RepoTable } from '@/components/repos/repo-table';
import { SearchForm } from '@/components/search/search-form';
import { ButtonLink } from '@/components/ui/button';
import { Section } from '@/components/ui/section';

const ROWS_SHOWN = 5;

export function HomeSearch() {
  const { slug } = useTenant();
  const router = useRouter();
  return (
    <SearchForm onSearch={(q) => router.push(tenantPath(slug, `/search?${new URLSearchParams({ q })}`))} />
  );
}

function SeeAll({ page }: { page: 'repos' | 'pushes' }) {
  return (
    <ButtonLink size="sm" href={tenantPath(useTenant().slug, `/${page}`)}>
      All {page}
    </ButtonLink>
  );
}

export function RecentRepos() {
  const query = useRepos();
  const recent = query.data && orderBy(query.data.items, ['pushedAt'], ['desc']).slice(0, ROWS_SHOWN);
  return (
    <Section title="Recent repos" actions={<SeeAll page="repos" />}>
      <RepoTable query={{ ...query, data: recent }} />
    </Section>
  );
}

export function RecentPushes() {
  const { slug } = useTenant();
  const router = useRouter();
  return (
    <Section title="Recent pushes" actions={<SeeAll page="pushes" />}>
      <PushTable limit={ROWS_SHOWN} onOpen={({ id }) => router.push(pushHref(slug, id))} />
    </Section>
  );
}
