import { sumBy } from 'es-toolkit';
import { SUBSTRATES } from '@/server/core/access';
import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import { notFound } from '@/server/core/errors';
import type { Loader } from '@/server/store/loader';
import type { Listed } from './archive';
import { type Bases, backedUpSeqs, candidateBackups, chooseBases } from './bases';
import type { Progress } from './progress';
import { type Point, Rebuild } from './rebuild';
import type { Vault } from './vault';

export interface RebuildRequest extends Point {
  tenant?: string | undefined;
  /** Starts from this backup, not from the newest whole one. For an undo, it is the safety copy. */
  backup?: string | undefined;
}

export interface JournalEnds {
  /** Where a stream ends, in a database that is running. Later entries are left for `catchUp`. */
  exactly?(stream: string): Promise<number>;
  /** How far streams are known to have come. A journal that ends sooner has a gap. */
  atLeast?: Map<string, number>;
}

function basesFor(listed: Listed[], { backup, withoutJob, at }: RebuildRequest) {
  const named = candidateBackups(listed, backup);
  const earlier = listed.flatMap(({ id, manifest }) =>
    manifest && manifest.kind !== 'export' && id <= (backup ?? id) ? [manifest] : [],
  );
  return (stream: string): Bases => {
    // A backup of one tenant has no registry of the deployment, which then comes from an earlier one.
    if (stream === DEPLOYMENT_CHAIN) return chooseBases(earlier, stream, undefined, false);
    const bases = chooseBases(named, stream, at, backup !== undefined);
    // An undo does not lose memories again: if the safety copy lacks some, they come from a whole backup.
    return withoutJob ? { ...chooseBases(earlier, stream, undefined, false), kb: bases.kb } : bases;
  };
}

/** Builds the deployment's registry and the asked tenants in an empty database. An erased tenant is left out. */
export async function rebuildAll(
  { archive, journal }: Vault,
  loader: Loader,
  request: RebuildRequest,
  progress: Progress,
  ends: JournalEnds = {},
) {
  const listed = (await archive.list()).filter(
    ({ id, manifest }) => manifest?.kind !== 'export' || id === request.backup,
  );
  const basesOf = basesFor(listed, request);
  const backedUp = backedUpSeqs(listed);
  const known = new Set([...backedUp.keys(), ...(ends.atLeast?.keys() ?? []), ...(await journal.streams())]);
  const tenantIds = [...known]
    .filter((stream) => stream !== DEPLOYMENT_CHAIN && stream === (request.tenant ?? stream))
    .sort();
  const substrates = SUBSTRATES.filter((substrate) => substrate === (request.substrate ?? substrate));
  progress.begin(
    'Reading backups and the journal',
    sumBy(tenantIds.map(basesOf), (bases) =>
      sumBy(substrates, (substrate) => bases[substrate]?.part.records ?? 0),
    ),
  );

  const deployment = new Rebuild(loader, journal, DEPLOYMENT_CHAIN, request, progress);
  const backups = new Set<string>();

  /** Returns the entry that the stream has reached. The deployment's goes first, for the people whom a tenant's entries name. */
  async function catchUp(rebuild: Rebuild) {
    const lastSeq = await ends.exactly?.(rebuild.stream);
    if (ends.exactly && rebuild !== deployment)
      await deployment.catchUp(await ends.exactly(DEPLOYMENT_CHAIN));
    await rebuild.catchUp(lastSeq);
    return lastSeq ?? 0;
  }

  async function build(rebuild: Rebuild) {
    const bases = basesOf(rebuild.stream);
    await rebuild.load(archive, bases);
    await catchUp(rebuild);
    if (!ends.exactly)
      rebuild.expect(Math.max(backedUp.get(rebuild.stream) ?? 0, ends.atLeast?.get(rebuild.stream) ?? 0));
    for (const base of Object.values(bases)) if (base) backups.add(base.id);
    return rebuild;
  }

  await build(deployment);
  const tenants: Rebuild[] = [];
  for (const stream of tenantIds) {
    if ((await loader.statusOf(stream)) !== 'deleted')
      tenants.push(await build(new Rebuild(loader, journal, stream, request, progress)));
  }
  if (request.tenant && tenants.length === 0) throw notFound('tenant');
  const all = [deployment, ...tenants];
  const account = () => ({
    backups: [...backups].sort(),
    journalEntries: sumBy(all, ({ replayed }) => replayed),
    gaps: all.flatMap(({ gaps }) => gaps),
  });
  return { deployment, tenants, catchUp, account };
}
