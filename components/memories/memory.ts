import { useQuery } from '@tanstack/react-query';
import { parseAsString, useQueryStates } from 'nuqs';
import { api, type Outputs } from '@/components/console/api';
import { useMe } from '@/components/console/session';
import { useTenant } from '@/components/console/tenant';

export type Memory = Outputs['memories']['ofSession']['memories'][number];
export type Summary = Outputs['summaries']['list']['summaries'][number];

/** Two owners can each have a session of the same ID. */
export type SessionKey = Pick<Memory, 'sessionId' | 'scope'>;

export const MEMORY_OFFSET_KEY = 'from';

const PARSERS = { session: parseAsString, scope: parseAsString, [MEMORY_OFFSET_KEY]: parseAsString };

/** Keeps in the URL which session is open. */
export function useOpenSession() {
  const [{ session, scope }, set] = useQueryStates(PARSERS, { history: 'push' });
  return {
    current: session && scope ? { sessionId: session, scope } : undefined,
    open: (key: SessionKey) => void set({ session: key.sessionId, scope: key.scope }),
    close: () => void set(null),
  };
}

/** Whose memories the user reads, with the scope of each as its value. */
export function useOwners() {
  const { slug: tenant } = useTenant();
  const me = useMe();
  const owners = useQuery(api.memories.sessions.queryOptions({ tenant, limit: 1 })).data?.owners ?? [];
  const options = owners
    .map(({ scope: value, owner }) => {
      if (!owner) return { value, label: 'The team', rank: 1 };
      return owner.id === me.id
        ? { value, label: 'You', rank: 0 }
        : { value, label: `Agent ${owner.name}`, rank: 2 };
    })
    .toSorted((a, b) => a.rank - b.rank || a.label.localeCompare(b.label));
  return { options, nameOf: (scope: string) => options.find(({ value }) => value === scope)?.label };
}

export function useSummaryOf(session: SessionKey) {
  const { slug: tenant } = useTenant();
  return useQuery(api.summaries.list.queryOptions({ tenant, ...session }));
}
