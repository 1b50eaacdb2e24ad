import { attempt } from 'es-toolkit';
import { badField, Refusal } from '@/server/core/errors';
import type { DeploymentGrant } from '@/server/core/grant';
import type { PageRequest } from '@/server/core/page';
import { type ParserPackage, type ParserStatus, samplesSchema } from '@/server/core/parser-package';
import { packageDigest } from '@/server/core/parser-seal';
import { change } from './change';
import type { Database, Sql } from './database';
import type { Parser } from './generated/client';
import {
  addVersion,
  auditOf,
  decide,
  described,
  faultOf,
  findParser,
  pageOfParsers,
  trustedKey,
} from './parser-rows';

/** What an operator's own agent submitted is the operator's own. */
async function needsAnotherOperator(sql: Sql, { actor }: DeploymentGrant, { submitterId }: Parser) {
  const isOwn =
    submitterId === actor.id ||
    (await sql.identity.count({ where: { id: submitterId, sponsorId: actor.id } })) > 0;
  const others = {
    kind: 'person',
    deploymentRole: 'operator',
    disabledAt: null,
    id: { not: actor.id },
  } as const;
  return isOwn && (await sql.identity.count({ where: others })) > 0;
}

/** Every tenant's parsers, as operators see them. */
export function parserRegistry(database: Database, grant: DeploymentGrant) {
  const { read } = database;
  const moveOn = (from: ParserStatus, to: ParserStatus) => (id: string, reason: string) =>
    change(database, grant, async (sql) => decide(sql, grant, await findParser(sql, id), [from], to, reason));

  return {
    list: ({ status, tenantId }: { status?: ParserStatus; tenantId?: string }, page: PageRequest) =>
      pageOfParsers(read, { status, tenantId }, page),

    pendingCount: () => read.parser.count({ where: { status: 'pending' } }),

    wasInstalled: async (digest: string) =>
      (await read.parser.count({ where: { tenantId: null, digest } })) > 0,

    async review(id: string) {
      const parser = await findParser(read, id);
      const { tenantId, parserId, approvedAt } = parser;
      const previous = await read.parser.findFirst({
        where: { tenantId, parserId, approvedAt: approvedAt ? { lt: approvedAt } : { not: null } },
        orderBy: { approvedAt: 'desc' },
      });
      return {
        ...described(parser),
        samples: attempt(() => samplesSchema.parse(JSON.parse(parser.samples)))[1] ?? [],
        previous,
        pauses: await read.parserPause.findMany({ where: { versionId: id } }),
        keyName: (await trustedKey(read, parser.keyId, tenantId))?.name ?? null,
        fault: await faultOf(read, parser),
        needsAnotherOperator: await needsAnotherOperator(read, grant, parser),
      };
    },

    install: (offered: ParserPackage) =>
      change(database, grant, async (sql) => {
        const terms = { tenantId: null, origin: 'installed', status: 'approved' } as const;
        const present = await sql.parser.findFirst({ where: { ...terms, digest: packageDigest(offered) } });
        return present ? { value: described(present), audit: [] } : addVersion(sql, grant, offered, terms);
      }),

    approve: (id: string, digest: string) =>
      change(database, grant, async (sql) => {
        const parser = await findParser(sql, id);
        if (parser.digest !== digest)
          throw badField('digest', 'digest: is not the digest of this version', 'CONFLICT');
        const fault = await faultOf(sql, parser);
        if (fault) throw new Refusal('CONFLICT', `This version cannot be approved: ${fault}.`);
        if (await needsAnotherOperator(sql, grant, parser))
          throw new Refusal(
            'FORBIDDEN',
            'You or your agent submitted this parser, so another operator has to approve it.',
          );
        return decide(sql, grant, parser, ['pending'], 'approved', null);
      }),

    reject: moveOn('pending', 'rejected'),
    revoke: moveOn('approved', 'revoked'),

    pause: (versionId: string, tenantId: string, cause: string) =>
      change(database, grant, async (sql) => {
        const parser = await findParser(sql, versionId);
        const isRunning =
          parser.status === 'approved' &&
          (await sql.parserPause.count({ where: { tenantId, versionId } })) === 0;
        if (!isRunning) return { value: undefined, audit: [] };
        await sql.parserPause.create({ data: { tenantId, versionId, cause, pausedAt: new Date() } });
        return {
          value: undefined,
          audit: [{ ...auditOf(parser), tenantId, after: { digest: parser.digest, cause } }],
        };
      }),

    resume: (id: string) =>
      change(database, grant, async (sql) => {
        const parser = await findParser(sql, id);
        const { count } = await sql.parserPause.deleteMany({ where: { versionId: id } });
        if (count === 0) throw new Refusal('CONFLICT', 'This version is not paused.');
        return { value: described(parser), audit: [auditOf(parser)] };
      }),

    async pauses() {
      const pauses = await read.parserPause.findMany({ orderBy: { pausedAt: 'asc' } });
      const parsers = await read.parser.findMany({
        where: { id: { in: pauses.map(({ versionId }) => versionId) } },
        select: { id: true, parserId: true, version: true },
      });
      return pauses.flatMap((pause) =>
        parsers.filter(({ id }) => id === pause.versionId).map((parser) => ({ ...parser, ...pause })),
      );
    },
  };
}
