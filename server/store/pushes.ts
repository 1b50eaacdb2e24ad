import { notFound } from '@/server/core/errors';
import type { GrantedScope, TenantGrant } from '@/server/core/grant';
import { type PageRequest, toPage } from '@/server/core/page';
import { type PushReport, pushReport } from '@/server/core/push-report';
import { type Database, inLane } from './database';
import type { Push, PushStatus } from './generated/client';
import { readableScopes, within } from './scopes';

const PUSHES_KEPT_PER_SCOPE = 1000;
const NOTICES_KEPT = 200;

const shortened = (report: PushReport) =>
  JSON.parse(
    JSON.stringify({
      ...report,
      errors: report.errors.slice(0, NOTICES_KEPT),
      warnings: report.warnings.slice(0, NOTICES_KEPT),
    }),
  );

/** The history and progress of pushes. It describes changes and is none itself, so it is not audited. */
export function pushLog(database: Database, grant: TenantGrant) {
  const { read, write } = inLane(database, grant.tenantId);
  const ownScopes = async () =>
    (await readableScopes(read, grant, 'kb')).filter(({ tenantId }) => tenantId === grant.tenantId);
  // A report names paths in any repo, so a caller who cannot read them all sees only its own pushes.
  const seesAll = grant.repos === null && grant.permissions.has('kb:read');
  const visibleIn = (scopes: GrantedScope[]) => ({
    scopeId: { in: scopes.map(({ id }) => id) },
    ...(!seesAll && { actorId: grant.actor.id }),
    ...(grant.repos && { credentialId: grant.credential.id }),
  });

  async function describe({ publicId, report: stored, ...push }: Push, scopes: GrantedScope[]) {
    const { backlog, ...report } = pushReport.parse(stored);
    const scope = scopes.find(({ id }) => id === push.scopeId);
    const pending = backlog
      ? await read.backlog.count({
          where: { scopeId: push.scopeId, seq: { gte: backlog.from, lte: backlog.to } },
        })
      : 0;
    return { ...push, ...report, id: publicId, visibility: scope?.visibility ?? 'team', pending };
  }

  return {
    /** The caller holds the lock of this id until it has saved the outcome. */
    async begin(
      publicId: string,
      scope: GrantedScope,
      repoSlug: string,
      headRevision: string | null,
      report: PushReport,
    ) {
      const now = new Date();
      const { id } = await write(async (sql) => {
        const where = { scopeId: scope.id };
        const [oldest] = await sql.push.findMany({
          where,
          select: { id: true },
          orderBy: { id: 'desc' },
          skip: PUSHES_KEPT_PER_SCOPE - 1,
          take: 1,
        });
        if (oldest) await sql.push.deleteMany({ where: { ...where, id: { lte: oldest.id } } });
        return sql.push.create({
          data: {
            ...where,
            publicId,
            tenantId: grant.tenantId,
            repoSlug,
            actorId: grant.actor.id,
            actorName: grant.actor.name,
            credentialId: grant.credential.id,
            headRevision,
            status: 'running',
            startedAt: now,
            updatedAt: now,
            report: shortened(report),
          },
        });
      });
      return {
        async save(status: PushStatus, report: PushReport) {
          const updatedAt = new Date();
          const completedAt = status === 'running' ? null : updatedAt;
          const data = { status, updatedAt, completedAt, report: shortened(report) };
          await write((sql) => sql.push.updateMany({ where: { id }, data }));
        },
      };
    },

    async list({ cursor, limit }: PageRequest) {
      const scopes = await ownScopes();
      const where = visibleIn(scopes);
      const after = cursor ? await read.push.findFirst({ where: { ...where, publicId: cursor } }) : undefined;
      if (after === null) return { items: [], nextCursor: null };
      const rows = await read.push.findMany({
        where: { ...where, ...(after && { id: { lt: after.id } }) },
        orderBy: { id: 'desc' },
        take: limit + 1,
      });
      const { items, nextCursor } = toPage(rows, limit, ({ publicId }) => publicId);
      return { items: await Promise.all(items.map((push) => describe(push, scopes))), nextCursor };
    },

    async get(publicId: string) {
      const scopes = await ownScopes();
      const push = await read.push.findFirst({ where: { ...visibleIn(scopes), publicId } });
      if (!push) throw notFound('push');
      return describe(push, scopes);
    },

    /** How much of the caller's own content vector search cannot find yet, and why not. */
    async indexing(repoSlug?: string) {
      const scopes = await ownScopes();
      const status = { pending: 0, failed: 0, stoppedBecause: null as string | null };
      const failures: { repoSlug: string; sourcePath: string; error: string }[] = [];
      for (const scope of scopes) {
        const narrowed = scope.repos || repoSlug;
        const where = {
          scopeId: scope.id,
          ...(narrowed && { chunk: { AND: [within(scope), { repoSlug }] } }),
        };
        const pending = await read.backlog.count({ where });
        if (pending === 0) continue;
        const failing = { ...where, attempts: { gt: 0 } };
        status.pending += pending;
        status.failed += await read.backlog.count({ where: failing });
        status.stoppedBecause ??= scope.indexError;
        if (!grant.permissions.has('kb:read') && !repoSlug) continue;
        const rows = await read.backlog.findMany({
          where: failing,
          select: { error: true, chunk: { select: { repoSlug: true, sourcePath: true } } },
          take: NOTICES_KEPT,
        });
        failures.push(...rows.map(({ chunk, error }) => ({ ...chunk, error: error ?? '' })));
      }
      return { ...status, failures };
    },
  };
}

export type PushLog = ReturnType<typeof pushLog>;

/** A push that is marked running while nobody holds its lock was cut off. */
export async function failInterruptedPushes({ read, write, locks }: Database) {
  const running = await read.push.findMany({ where: { status: 'running' } });
  const held = await locks.heldAmong(running.map(({ publicId }) => publicId));
  for (const push of running.filter(({ publicId }) => !held.has(publicId))) {
    const report = pushReport.parse(push.report);
    const message = 'The server stopped during this push. Each file is wholly old or wholly new: push again.';
    report.errors.unshift({ code: 'KB_INGEST_FAILED', message });
    report.errorCount += 1;
    const data = { status: 'failed' as const, completedAt: push.updatedAt, report: shortened(report) };
    await write(
      (sql) => sql.push.updateMany({ where: { id: push.id, status: 'running' }, data }),
      push.tenantId,
    );
  }
}
