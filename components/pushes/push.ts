import type { Outputs } from '@/components/console/api';
import { tenantPath } from '@/components/console/navigation';

export type Push = Outputs['pushes']['list']['items'][number];

export const isUnderWay = ({ status, pending }: Push) => status === 'running' || pending > 0;

/** Polls count against the tenant's request rate, so they are quick only while something moves. */
export const pollInterval = (isMoving: boolean | undefined) => (isMoving ? 2000 : 15_000);

export const pushHref = (tenant: string, id: string) =>
  tenantPath(tenant, `/pushes?${new URLSearchParams({ push: id })}`);

/** A push that was refused outright never got as far as a repo. */
export const repoNameOf = ({ repoSlug }: Push) => repoSlug || 'No repo';
