import { useQuery } from '@tanstack/react-query';
import { api, type Outputs, pollInterval } from '@/components/console/api';
import { formatHours } from '@/components/ui/format';
import { counted } from '@/server/core/counted';

export type Remote = Outputs['remotes']['list']['items'][number];

export const useRemotes = (tenant: string) =>
  useQuery(
    api.remotes.list.queryOptions(
      { tenant },
      { refetchInterval: ({ state }) => pollInterval(state.data?.items.some(({ isPulling }) => isPulling)) },
    ),
  );

export function describeSchedule(everyMinutes: number | null) {
  if (everyMinutes === null) return 'On webhook or request';
  const period = everyMinutes % 60 === 0 ? formatHours(everyMinutes / 60) : counted(everyMinutes, 'minute');
  return `Every ${period.replace(/^1 /, '')}`;
}

/** "20 of the 21 files", if the last pull stopped short of deleting them. The rest of that error is advice for the CLI. */
export const heldDeletionsOf = ({ lastPull }: Remote) =>
  lastPull?.error?.match(/^Nothing was changed: this push would delete (\S+ of the \S+ files)/)?.[1];
