import { sumBy } from 'es-toolkit';
import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import { notFound } from '@/server/core/errors';
import type { Loader } from '@/server/store/loader';
import { candidateBackups, chooseBases } from './bases';
import type { Progress } from './progress';
import { type Point, Rebuild } from './rebuild';
import type { Vault } from './vault';

export interface RebuildRequest extends Point {
  tenant?: string | undefined;
  /** Starts from this backup, not from the newest whole one. */
  backup?: string | undefined;
}

/** Builds the deployment's registry and the asked tenants in an empty database. An erased tenant is left out. */
export async function rebuildAll(
  vault: Vault,
  loader: Loader,
  request: RebuildRequest,
  progress: Progress,
  lastSeqOf?: (stream: string) => Promise<number>,
) {
  const { archive, journal } = vault;
  const manifests = await candidateBackups(archive, request.backup);
  // A backup of one tenant has no registry of the deployment, which then comes from the others.
  const hasDeployment = manifests.some(({ parts }) =>
    parts.some(({ stream }) => stream === DEPLOYMENT_CHAIN),
  );
  const forDeployment =
    hasDeployment || !request.backup ? manifests : await candidateBackups(archive, undefined);
  const known = new Set([
    ...manifests.flatMap(({ parts }) => parts.map(({ stream }) => stream)),
    ...(await journal.streams()),
  ]);
  const tenantIds = [...known]
    .filter((stream) => stream !== DEPLOYMENT_CHAIN && stream === (request.tenant ?? stream))
    .sort();
  const plans = [
    { stream: DEPLOYMENT_CHAIN, bases: chooseBases(forDeployment, DEPLOYMENT_CHAIN, undefined, false) },
    ...tenantIds.map((stream) => ({
      stream,
      bases: chooseBases(manifests, stream, request.at, Boolean(request.backup)),
    })),
  ];
  const sizeOf = (substrate: 'kb' | 'memory') =>
    substrate === (request.substrate ?? substrate)
      ? sumBy(plans, ({ bases }) => bases[substrate]?.part.records ?? 0)
      : 0;
  progress.begin('Reading backups and the journal', sizeOf('kb') + sizeOf('memory'));

  const rebuilds: Rebuild[] = [];
  const backups = new Set<string>();
  for (const { stream, bases } of plans) {
    if ((await loader.statusOf(stream)) === 'deleted') continue;
    const rebuild = new Rebuild(loader, journal, stream, request, progress);
    await rebuild.load(archive, bases);
    await rebuild.catchUp(await lastSeqOf?.(stream));
    rebuilds.push(rebuild);
    for (const base of Object.values(bases)) if (base) backups.add(base.id);
  }
  const tenants = rebuilds.filter(({ stream }) => stream !== DEPLOYMENT_CHAIN);
  if (request.tenant && tenants.length === 0) throw notFound('tenant');
  const account = () => ({
    backups: [...backups].sort(),
    journalEntries: sumBy(rebuilds, ({ replayed }) => replayed),
    gaps: rebuilds.flatMap(({ gaps }) => gaps),
  });
  return { tenants, account };
}
