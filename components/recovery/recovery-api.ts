import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { useEffect } from 'react';
import { reachServer } from '@/components/console/reach-server';
import type { RecoveryRequest, RecoveryStatus } from '@/server/core/recovery';

const POLL_MS = 500;
const STATUS_KEY = ['recovery'];

async function send(request: RecoveryRequest): Promise<RecoveryStatus> {
  const response = await reachServer('/api/recovery', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(request),
  });
  const body = await response.json();
  if (!response.ok) throw new Error(body.message);
  return body;
}

export const useRecoveryStatus = (code: string) =>
  useQuery({
    queryKey: [...STATUS_KEY, code],
    queryFn: () => send({ code, action: 'status' }),
    retry: false,
    refetchInterval: ({ state }) => state.data !== undefined && state.data.state !== 'waiting' && POLL_MS,
  });

export function useRecoveryAction(code: string) {
  const queryClient = useQueryClient();
  return useMutation({
    mutationFn: (request: Omit<RecoveryRequest, 'code'>) => send({ code, ...request }),
    onSuccess: (status) => queryClient.setQueryData([...STATUS_KEY, code], status),
  });
}

/** However the database came back, from this page or from the command line, the next step is to sign in. */
export function useSignInOnceReady() {
  const { data: isReady } = useQuery({
    queryKey: ['ready'],
    queryFn: async () => (await fetch('/readyz')).ok,
    retry: false,
    refetchInterval: 2 * POLL_MS,
  });
  useEffect(() => {
    if (isReady) window.location.replace('/sign-in');
  }, [isReady]);
}
