import { Revision } from '@/components/repos/revision';
import { Badge } from '@/components/ui/badge';
import { TimeAgo } from '@/components/ui/time-ago';
import { heldDeletionsOf, type Remote } from './remote';

export function PullStatus({ remote }: { remote: Remote }) {
  const { isPulling, lastPull } = remote;
  if (isPulling) {
    return (
      <Badge dot tone="accent">
        Pulling
      </Badge>
    );
  }
  if (!lastPull) return <span className="text-muted">Not pulled yet</span>;

  const held = heldDeletionsOf(remote);
  const problem = held ? `It would delete ${held}, so nothing was changed.` : lastPull.error;
  const [tone, word] = held
    ? (['warning', 'Held'] as const)
    : problem
      ? (['danger', 'Failed'] as const)
      : (['success', 'Pulled'] as const);
  return (
    <div>
      <div className="flex flex-wrap items-center gap-x-2">
        <Badge dot tone={tone}>
          {word}
        </Badge>
        <TimeAgo time={lastPull.at} />
        {lastPull.revision && <Revision revision={lastPull.revision} />}
      </div>
      {problem && <p className="text-muted text-xs">{problem}</p>}
    </div>
  );
}
