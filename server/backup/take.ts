import { sumBy } from 'es-toolkit';
import { countTenants, SUBSTRATES } from '@/server/core/access';
import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import { notFound } from '@/server/core/errors';
import type { DeploymentGrant } from '@/server/core/grant';
import { FORMAT_VERSION } from '@/server/core/rows';
import type { Dump, RowPage } from '@/server/store/dump';
import type { Store } from '@/server/store/store';
import { type Archive, backupIdAt } from './archive';
import { ENCRYPTED } from './cipher';
import type { BackupKind, Manifest, Part } from './manifest';
import type { Progress } from './progress';

async function writeParts(
  archive: Archive,
  id: string,
  dump: Dump,
  streams: string[],
  isExport: boolean,
  progress: Progress,
) {
  const parts: Part[] = [];
  progress.begin(
    'Writing the backup',
    sumBy(streams, (stream) => dump.ledger(stream).kb + dump.ledger(stream).memory),
  );
  for (const stream of streams) {
    const { seq, kb, memory } = dump.ledger(stream);
    const add = async (name: Part['name'], pages: AsyncIterable<RowPage>, isShort = false) =>
      parts.push({
        ...(await archive.writePart(id, stream, name, progress.counting(pages))),
        ledger: { seq, kb, memory },
        isShort,
      });
    await add('registry', dump.registry(stream, isExport));
    if (stream === DEPLOYMENT_CHAIN) continue;
    for (const substrate of SUBSTRATES)
      await add(substrate, dump.content(stream, substrate), await dump.isShort(stream, substrate));
    if (isExport) await add('members', dump.members(stream));
  }
  return parts;
}

/** Streams one moment of the database to the target while writes go on, and reads it all back before it counts. */
export async function takeBackup(
  store: Store,
  archive: Archive,
  grant: DeploymentGrant,
  request: { kind: BackupKind; tenant?: string | undefined },
  progress: Progress,
) {
  const { kind, tenant } = request;
  let id: string | undefined;
  try {
    const manifest = await store.dump(grant, async (dump): Promise<Manifest> => {
      if (tenant && kind === 'export' && !dump.tenantIds.includes(tenant)) throw notFound('tenant');
      // Not before the snapshot, so that nothing in a backup is newer than its time.
      const createdAt = new Date();
      id = backupIdAt(createdAt);
      const streams = tenant
        ? dump.tenantIds.filter((id) => id === tenant)
        : [DEPLOYMENT_CHAIN, ...dump.tenantIds];
      const parts = await writeParts(archive, id, dump, streams, kind === 'export', progress);
      return {
        format: 'bulkhead-backup',
        version: FORMAT_VERSION,
        id,
        kind,
        createdAt: createdAt.toISOString(),
        parts,
      };
    });
    progress.begin('Reading it back', manifest.parts.length);
    for (const part of manifest.parts)
      await archive.verifyPart(manifest.id, part).then(() => progress.advance(1));
    await archive.saveManifest(manifest);
    return manifest;
  } catch (error) {
    if (id) await archive.target.remove(id).catch(() => {});
    throw error;
  }
}

export function summaryOf({ id, kind, createdAt, parts }: Manifest) {
  const records = (name: Part['name']) => sumBy(parts, (part) => (part.name === name ? part.records : 0));
  const tenants = [...new Set(parts.map(({ stream }) => stream))].filter(
    (stream) => stream !== DEPLOYMENT_CHAIN,
  );
  return {
    id,
    kind,
    createdAt,
    tenants: countTenants(tenants),
    tenant: parts.some(({ stream }) => stream === DEPLOYMENT_CHAIN) ? null : (tenants[0] ?? null),
    chunks: parts.some(({ name }) => name === 'kb') ? records('kb') : null,
    memories: records('memory'),
    bytes: sumBy(parts, ({ bytes }) => bytes),
    isEncrypted: parts.some(({ file }) => file.endsWith(ENCRYPTED)),
    isShort: parts.some(({ isShort }) => isShort),
  };
}
