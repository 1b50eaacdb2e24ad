import { Badge } from '@/components/ui/badge';
import { SHARED_TENANT, type Visibility } from '@/server/core/access';

interface RepoLabelsProps {
  tenantId?: string;
  visibility?: Visibility;
  owner?: { name: string } | null;
  needsResync?: boolean;
  /** Labels the team's repos too, for a list that mixes all kinds. */
  isTeam?: boolean;
}

/** What sets a repo apart from the team's own, healthy ones. */
export function RepoLabels({ tenantId, visibility, owner, needsResync, isTeam }: RepoLabelsProps) {
  return (
    <>
      {tenantId === SHARED_TENANT && <Badge tone="accent">{SHARED_TENANT}</Badge>}
      {isTeam && <Badge>Team</Badge>}
      {visibility === 'private' && <Badge>{owner ? `Private to ${owner.name}` : 'Private'}</Badge>}
      {needsResync && (
        <Badge tone="warning" dot>
          Needs re-sync
        </Badge>
      )}
    </>
  );
}

export function RepoName({ name, ...labels }: RepoLabelsProps & { name: string }) {
  return (
    <span className="inline-flex max-w-full flex-wrap items-center gap-x-2 gap-y-0.5">
      <span className="wrap-anywhere min-w-16 font-mono text-xs">{name}</span>
      <RepoLabels {...labels} />
    </span>
  );
}
