import { useQuery } from '@tanstack/react-query';
import { createSerializer, parseAsInteger, parseAsString } from 'nuqs';
import { api, type Outputs } from '@/components/console/api';
import { tenantPath } from '@/components/console/navigation';
import { useMe } from '@/components/console/session';
import { useTenant } from '@/components/console/tenant';

export type Repo = Outputs['repos']['list']['items'][number];

/** Repos of one name can exist side by side, in different scopes. The default is the team's. */
type RepoKey = { repoSlug: string; scope?: string };

export const addressOf = ({ repoSlug, scope }: RepoKey) => ({ repo: repoSlug, scope });

export const isTeamRepo = ({ tenantId, owner }: Repo, tenant: string) => tenantId === tenant && !owner;

export const placeParsers = {
  repo: parseAsString,
  scope: parseAsString,
  folder: parseAsString,
  file: parseAsString,
  line: parseAsInteger,
};

const serializePlace = createSerializer(placeParsers);

export interface Place {
  /** Ends in a slash. Empty for the top. */
  folder?: string;
  file?: string;
  line?: number | null;
}

export const browseHref = (tenant: string, repo: RepoKey, { folder, ...rest }: Place = {}) =>
  serializePlace(tenantPath(tenant, '/repos/browse'), {
    ...addressOf(repo),
    folder: folder || null,
    ...rest,
  });

export const useRepos = () => useQuery(api.repos.list.queryOptions({ tenant: useTenant().slug }));

/** A write names a repo but no scope, so on someone else's repo it would hit the viewer's own of that name. */
export function useUnlessWritable() {
  const { slug, unless } = useTenant();
  const me = useMe();
  return ({ tenantId, owner }: Repo) => {
    if (tenantId !== slug) return `Repos of ${tenantId} are read-only.`;
    if (owner && owner.id !== me.id) return `Only ${owner.name} can change its private repo.`;
    return unless('kb:write');
  };
}
