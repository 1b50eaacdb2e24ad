import type { DeploymentGrant } from '@/server/core/grant';
import { accountStore } from './account';
import { activityCounter } from './activity';
import { adoptTenant } from './adopt';
import { agentStore } from './agents';
import { alertStore } from './alerts';
import { auditLog } from './audit-log';
import { indexingOverview, indexUpkeep, requeueAllScopes, scopeBacklog } from './backlog';
import { chunkReader, scopeHistory } from './chunks';
import { credentialStore } from './credentials';
import { type Database, openEngine } from './database';
import { type Dump, withDump } from './dump';
import { fileWriter } from './files';
import { foreignRows } from './foreign-rows';
import { jobLog } from './jobs';
import type { Journal, JournalTarget } from './journal';
import { JournalInTarget } from './journal-in-target';
import { JournalOnDisk } from './journal-on-disk';
import { invitationStore, linkStore } from './links';
import { loaderOf } from './loader';
import { lossWatch } from './losses';
import { memberStore } from './members';
import { idleSessions, memoryWriter, sessionSummaries } from './memories';
import { memoryReader } from './memory-reader';
import { merger } from './merge';
import { modelChoices, reembedding } from './model-change';
import { noteStore } from './notes';
import { parserFiles } from './parser-files';
import { parserRegistry } from './parser-registry';
import type { DatabaseAddress } from './probe';
import { publisherKeys } from './publisher-keys';
import { failInterruptedPushes, pushLog } from './pushes';
import { allRemotes, remoteStore } from './remotes';
import { repoReader } from './repos';
import { sealedValues } from './sealed-values';
import { spoofLog } from './spoof-log';
import { recordSpoofs } from './spoofs';
import { tenantParsers } from './tenant-parsers';
import { tenantProfile, tenantRegistry } from './tenants';
import { deploymentTokens, personalTokens, tenantTokens } from './tokens';
import { userDirectory } from './users';
import { vouch } from './vouched';
import { webhookStore } from './webhooks';

/** The only way into the database. A tenant's data is behind a Grant, or a scope handed out under one. */
export async function openStore(
  address: DatabaseAddress,
  journalPlaces?: { folder: string; copy: JournalTarget | undefined; alone: JournalTarget },
) {
  const engine = await openEngine(address);
  const journal: Journal | undefined =
    journalPlaces &&
    (address.postgresUrl
      ? new JournalInTarget(engine, journalPlaces.alone)
      : new JournalOnDisk(journalPlaces.folder, engine, journalPlaces.copy));
  const database = { ...engine, journal };
  const bound =
    <Rest extends unknown[], Handle>(open: (database: Database, ...rest: Rest) => Handle) =>
    (...rest: Rest) =>
      open(database, ...rest);
  const activity = activityCounter(database);

  return {
    files: bound(fileWriter),
    chunks: bound(chunkReader),
    repos: bound(repoReader),
    pushes: bound(pushLog),
    remotes: bound(remoteStore),
    modelChoices: bound(modelChoices),
    reembedding: bound(reembedding),
    memoryWriter: bound(memoryWriter),
    memories: bound(memoryReader),
    sessionSummaries: bound(sessionSummaries),
    upkeep: bound(indexUpkeep),
    backlog: bound(scopeBacklog),
    history: scopeHistory(database.read),

    registry: bound(tenantRegistry),
    profile: bound(tenantProfile),
    members: bound(memberStore),
    agents: bound(agentStore),
    invitations: bound(invitationStore),
    tenantTokens: bound(tenantTokens),
    personalTokens: bound(personalTokens),
    deploymentTokens: bound(deploymentTokens),
    users: bound(userDirectory),
    account: bound(accountStore),
    links: bound(linkStore),
    vouch: bound(vouch),

    tenantParsers: bound(tenantParsers),
    parsers: bound(parserRegistry),
    parserFiles: bound(parserFiles),
    publisherKeys: bound(publisherKeys),

    recordSpoofs: bound(recordSpoofs),
    spoofs: bound(spoofLog),
    audit: bound(auditLog),
    activity,
    alerts: bound(alertStore),
    webhooks: bound(webhookStore),
    sealedValues: bound(sealedValues),
    losses: bound(lossWatch),

    jobs: bound(jobLog),
    dump: <Result>(grant: DeploymentGrant, work: (dump: Dump) => Promise<Result>) =>
      withDump(database, grant, work),
    loader: (_grant: DeploymentGrant) => loaderOf(database),
    merger: bound(merger),
    adoptTenant: bound(adoptTenant),
    foreignRows: bound(foreignRows),
    journal,
    scrub: engine.scrub,

    // These come before any Grant, and return no content.
    credentials: credentialStore(database),
    indexingOverview: indexingOverview(database),
    backlogSize: () => engine.read.backlog.count(),
    ping: async () => void (await engine.read.tenant.findFirst({ select: { id: true } })),
    locks: engine.locks,
    counter: engine.counter,
    notes: noteStore(database),
    requeueAllScopes: bound(requeueAllScopes),
    allRemotes: bound(allRemotes),
    idleSessions: bound(idleSessions),
    failInterruptedPushes: bound(failInterruptedPushes),

    async close() {
      await activity.close().finally(engine.close);
    },
  };
}

export type Store = Awaited<ReturnType<typeof openStore>>;
