import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import { notFound } from '@/server/core/errors';
import { type Listed, unusable } from './archive';
import type { Manifest, Part } from './manifest';

export interface Base {
  id: string;
  part: Part;
}

/** The parts that a stream is rebuilt from. Without one, it is rebuilt from the start of the journal. */
export type Bases = Partial<Record<'registry' | 'kb' | 'memory', Base>>;

/**
 * The backups that may serve as a base, newest first. One that cannot be read is refused rather than passed over,
 * unless it is older than all that are needed: silently starting from an older one could lose data.
 */
export function candidateBackups(listed: Listed[], named: string | undefined): Manifest[] {
  if (named) {
    const one = listed.find(({ id }) => id === named);
    if (!one) throw notFound('backup');
    if (!one.manifest) throw unusable(one.id, one.fault);
    return [one.manifest];
  }
  const usable = listed.flatMap(({ manifest }) => (manifest && manifest.kind !== 'export' ? [manifest] : []));
  const lastWhole = usable.find(({ parts }) => parts.some(({ stream }) => stream === DEPLOYMENT_CHAIN));
  for (const backup of listed) {
    if (backup.manifest || backup.isUnfinished || backup.id < (lastWhole?.id ?? '')) continue;
    throw unusable(
      backup.id,
      `${backup.fault}. Name an older backup to start from; the journal covers the time since`,
    );
  }
  return usable;
}

/** A part taken after a loss is passed over, so it never hides the good one before it. */
export function chooseBases(
  manifests: Manifest[],
  stream: string,
  at: Date | undefined,
  isNamed: boolean,
): Bases {
  const partsNamed = (name: Part['name'], among: Manifest[]): Base[] =>
    among.flatMap(({ id, parts }) =>
      parts.filter((part) => part.stream === stream && part.name === name).map((part) => ({ id, part })),
    );
  if (stream === DEPLOYMENT_CHAIN) return { registry: partsNamed('registry', manifests)[0] };
  const inTime = manifests.filter(({ createdAt }) => !at || new Date(createdAt) <= at);
  const isWhole = ({ part }: Base) => !part.isShort;
  const memory = partsNamed('memory', inTime).find((base) => isNamed || isWhole(base));
  const files = partsNamed('kb', inTime);
  return {
    registry: partsNamed('registry', inTime).find(({ id }) => id === memory?.id),
    memory,
    kb: files.find(isWhole) ?? files[0],
  };
}

/** How far each stream is known to have come, whatever is left of the journal. */
export function backedUpSeqs(listed: Listed[]) {
  const seqs = new Map<string, number>();
  for (const { stream, ledger } of listed.flatMap(({ manifest }) => manifest?.parts ?? []))
    seqs.set(stream, Math.max(ledger.seq, seqs.get(stream) ?? 0));
  return seqs;
}
