import type { Outputs } from '@/components/console/api';
import { tenantPath } from '@/components/console/navigation';

export type Push = Outputs['pushes']['list']['items'][number];

export const isUnderWay = ({ status, pending }: Push) => status === 'running' || pending > 0;

export const pushHref = (tenant: string, id: string) =>
  tenantPath(tenant, `/pushes?${new URLSearchParams({ push: id })}`);

/** A push that was refused outright never got as far as a repo. */
export const repoNameOf = ({ repoSlug }: Push) => repoSlug || 'No repo';
