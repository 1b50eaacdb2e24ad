import { useQueryState } from 'nuqs';
import type { Outputs } from '@/components/console/api';
import { formatDateTime } from '@/components/ui/format';
import type { Substrate } from '@/server/core/access';

export type Job = Outputs['jobs']['get'];

export const SUBSTRATE_NAMES: Record<Substrate, string> = { kb: 'Knowledge base', memory: 'Memories' };

export const JOB_KINDS = [
  { value: 'backup', label: 'Backup' },
  { value: 'drill', label: 'Drill' },
  { value: 'restore', label: 'Restore' },
  { value: 'import', label: 'Import' },
  { value: 'erasure', label: 'Erasure' },
] as const;

export const RUNNING_POLL_MS = 500;

export function jobTitle({ kind, request }: Job) {
  if (request.withoutJob) return 'Undo of a restore';
  if (request.kind === 'export') return 'Export';
  return JOB_KINDS.find(({ value }) => value === kind)?.label ?? kind;
}

export const jobSubject = ({ request: { name, tenant, substrate, at } }: Job) =>
  [
    name ?? tenant ?? 'Every tenant',
    substrate && SUBSTRATE_NAMES[substrate].toLowerCase(),
    at && `as of ${formatDateTime(at)}`,
  ]
    .filter(Boolean)
    .join(', ');

/** Keeps in the URL which job is on show, so that a reload finds it again. */
export function useOpenJob() {
  const [id, setId] = useQueryState('job', { history: 'push' });
  return { id, open: (job: { id: string }) => void setId(job.id), close: () => void setId(null) };
}
