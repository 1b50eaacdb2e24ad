import { SHARED_TENANT } from '@/server/core/access';
import { log } from '@/server/core/log';
import { MINUTE_MS } from '@/server/core/time';
import type { Database } from './database';
import { withLists } from './tokens';

const identity = {
  select: {
    id: true,
    kind: true,
    name: true,
    email: true,
    deploymentRole: true,
    disabledAt: true,
    vouchedAt: true,
  },
} as const;

/** What `auth/` must look up before there is a Grant. Nothing is cached, so revoking acts at once. */
export function credentialStore({ read, write }: Database) {
  const markingUse = new Set<string>();

  return {
    async token(hash: string) {
      const row = await read.token.findUnique({ where: { hash }, include: { identity } });
      return row && withLists(row);
    },

    /** At most once a minute, and never in a request's way. */
    markUsed({ id, tenantId, lastUsedAt }: { id: string; tenantId: string | null; lastUsedAt: Date | null }) {
      if (markingUse.has(id) || Date.now() - (lastUsedAt?.getTime() ?? 0) < MINUTE_MS) return;
      markingUse.add(id);
      write(
        (sql) => sql.token.updateMany({ where: { id }, data: { lastUsedAt: new Date() } }),
        tenantId ?? 'all deployment tokens',
      )
        .catch((err) => log.warn({ err }, 'The last use of a token was not saved'))
        .finally(() => markingUse.delete(id));
    },

    session: (id: string) => read.session.findUnique({ where: { id }, include: { identity } }),

    personByEmail: (email: string) =>
      read.identity.findUnique({ where: { email }, select: { ...identity.select, passwordHash: true } }),

    personBySubject: (issuer: string, subject: string) =>
      read.identity.findUnique({
        where: { issuer_subject: { issuer, subject } },
        select: { ...identity.select, vouchedRoles: true },
      }),

    link: (hash: string) => read.link.findFirst({ where: { hash, expiresAt: { gt: new Date() } } }),

    tenant: (id: string) => read.tenant.findFirst({ where: { id, status: { not: 'deleted' } } }),

    hasTenants: async () => (await read.tenant.count({ where: { id: { not: SHARED_TENANT } } })) > 0,

    memberships: (identityId: string) =>
      read.membership.findMany({ where: { identityId }, select: { tenantId: true, role: true } }),

    async operators() {
      const rows = await read.identity.findMany({
        where: { deploymentRole: 'operator', disabledAt: null },
        select: { kind: true },
      });
      return { any: rows.length > 0, anyPerson: rows.some(({ kind }) => kind === 'person') };
    },
  };
}
