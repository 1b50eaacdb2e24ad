import type { Settings } from '@/server/core/settings';
import { type Finding, fault, ok, warning } from './finding';

const STATUSES = ['ready', 'degraded', 'not ready'] as const;

export async function askServer({ ownUrl }: Settings) {
  try {
    const answer = await fetch(`${ownUrl}/readyz`, {
      signal: AbortSignal.timeout(10_000),
      redirect: 'manual',
    });
    const body = await answer.json().catch(() => undefined);
    return STATUSES.find((status) => status === body?.status) ?? 'foreign';
  } catch (error) {
    return error instanceof Error && error.name === 'TimeoutError' ? 'silent' : 'stopped';
  }
}

export const checkServer = (
  { ownUrl }: Settings,
  status: Awaited<ReturnType<typeof askServer>>,
): Finding[] => [
  {
    ready: ok(`It is ready at ${ownUrl}.`),
    stopped: ok(`None is running at ${ownUrl}.`),
    degraded: warning(
      `It serves at ${ownUrl}, but lacks a dependency.`,
      'See the other checks, and its log.',
    ),
    'not ready': warning(
      `It runs at ${ownUrl}, but is not ready.`,
      'Unless it is starting or stopping, see the other checks, and its log.',
    ),
    silent: fault(`What listens at ${ownUrl} does not answer.`, 'Read its log, and restart it.'),
    foreign: fault(`Another program listens at ${ownUrl}.`, 'Stop it, or set PORT to a free one.'),
  }[status],
];
