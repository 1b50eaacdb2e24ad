import { accountStore } from './account';
import { activityCounter } from './activity';
import { auditLog } from './audit-log';
import { indexingOverview, indexUpkeep, scopeBacklog } from './backlog';
import { chunkReader, scopeHistory } from './chunks';
import { credentialStore } from './credentials';
import { type Database, openDatabase } from './database';
import { fileWriter } from './files';
import { invitationStore, linkStore } from './links';
import { memberStore } from './members';
import { failInterruptedPushes, pushLog } from './pushes';
import { repoReader } from './repos';
import { spoofLog } from './spoof-log';
import { recordSpoofs } from './spoofs';
import { tenantProfile, tenantRegistry } from './tenants';
import { deploymentTokens, personalTokens, tenantTokens } from './tokens';
import { userDirectory } from './users';
import { vouch } from './vouched';

/** The only way into the database. A tenant's data is behind a Grant, or a scope handed out under one. */
export function openStore(file: string) {
  const database = openDatabase(file);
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
    upkeep: bound(indexUpkeep),
    backlog: bound(scopeBacklog),
    history: scopeHistory(database.read),

    registry: bound(tenantRegistry),
    profile: bound(tenantProfile),
    members: bound(memberStore),
    invitations: bound(invitationStore),
    tenantTokens: bound(tenantTokens),
    personalTokens: bound(personalTokens),
    deploymentTokens: bound(deploymentTokens),
    users: bound(userDirectory),
    account: bound(accountStore),
    links: bound(linkStore),
    vouch: bound(vouch),

    recordSpoofs: bound(recordSpoofs),
    spoofs: bound(spoofLog),
    audit: bound(auditLog),
    activity,

    // These come before any Grant, and return no content.
    credentials: credentialStore(database),
    indexingOverview: bound(indexingOverview),
    failInterruptedPushes: bound(failInterruptedPushes),

    async close() {
      await activity.close();
      await database.close();
    },
  };
}

export type Store = ReturnType<typeof openStore>;
