import { uniq } from 'es-toolkit';
import { badField, notFound } from '@/server/core/errors';
import type { DeploymentGrant } from '@/server/core/grant';
import { readPublicKey } from '@/server/core/parser-seal';
import { type AuditEntry, change } from './change';
import type { Database, Sql } from './database';
import type { PublisherKey } from './generated/client';
import { decide, tenantsOf, WITHOUT_CODE } from './parser-rows';

const shown = (key: PublisherKey) => ({ ...key, tenants: tenantsOf(key) });

/** The keys whose signature stands in for a review. */
export function publisherKeys(database: Database, grant: DeploymentGrant) {
  async function disableParsers(sql: Sql, keyId: string, stillTrustedFor: string[]) {
    const parsers = await sql.parser.findMany({
      where: { keyId, origin: 'signed', status: 'approved', tenantId: { notIn: stillTrustedFor } },
      omit: WITHOUT_CODE,
    });
    const audit: AuditEntry[] = [];
    for (const parser of parsers) {
      const reason = 'Its publisher key is no longer trusted.';
      audit.push(...(await decide(sql, grant, parser, ['approved'], 'disabled', reason)).audit);
    }
    return audit;
  }

  return {
    all: async () =>
      (await database.read.publisherKey.findMany({ orderBy: { createdAt: 'asc' } })).map(shown),

    /** Trusting a key again replaces its name and its tenants. */
    trust: (terms: { name: string; publicKey: string; tenants: string[] }) =>
      change(database, grant, async (sql) => {
        const { id, publicKey } = readPublicKey(terms.publicKey);
        const { name } = terms;
        const tenants = uniq(terms.tenants).sort();
        const known = await sql.tenant.findMany({
          where: { id: { in: tenants }, status: { not: 'deleted' } },
        });
        const unknown = tenants.find((slug) => !known.some((tenant) => tenant.id === slug));
        if (unknown) throw badField('tenants', `There is no tenant ${unknown}.`);
        const update = { name, tenants: JSON.stringify(tenants) };
        const key = await sql.publisherKey.upsert({
          where: { id },
          update,
          create: { id, publicKey, createdAt: new Date(), ...update },
        });
        return {
          value: shown(key),
          audit: [{ target: id, after: { name, tenants } }, ...(await disableParsers(sql, id, tenants))],
        };
      }),

    remove: (id: string) =>
      change(database, grant, async (sql) => {
        const key = await sql.publisherKey.findUnique({ where: { id } });
        if (!key) throw notFound('publisher key');
        await sql.publisherKey.delete({ where: { id } });
        const disabled = await disableParsers(sql, id, []);
        const before = { name: key.name, tenants: tenantsOf(key) };
        return {
          value: { id, parsersDisabled: disabled.length },
          audit: [{ target: id, before }, ...disabled],
        };
      }),
  };
}
