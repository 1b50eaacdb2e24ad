CREATE TABLE "Tenant" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "name" TEXT NOT NULL,
  "status" TEXT NOT NULL,
  "spoofMode" TEXT,
  "maxChunks" INTEGER,
  "maxBytes" BIGINT,
  "maxMemories" INTEGER,
  "requestsPerMinute" INTEGER,
  "label" TEXT,
  "eraseAt" DATETIME,
  "createdAt" DATETIME NOT NULL
);

CREATE TABLE "Identity" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "kind" TEXT NOT NULL,
  "name" TEXT NOT NULL,
  "email" TEXT,
  "passwordHash" TEXT,
  "issuer" TEXT,
  "subject" TEXT,
  "vouchedRoles" TEXT,
  "vouchedAt" DATETIME,
  "deploymentRole" TEXT,
  "tenantId" TEXT,
  "sponsorId" TEXT,
  "createdAt" DATETIME NOT NULL,
  "disabledAt" DATETIME,
  FOREIGN KEY ("tenantId") REFERENCES "Tenant" ("id")
);
CREATE UNIQUE INDEX "Identity_email_key" ON "Identity" ("email");
CREATE UNIQUE INDEX "Identity_tenantId_name_key" ON "Identity" ("tenantId", "name");
CREATE UNIQUE INDEX "Identity_issuer_subject_key" ON "Identity" ("issuer", "subject");
CREATE INDEX "Identity_sponsorId_idx" ON "Identity" ("sponsorId");

CREATE TABLE "Membership" (
  "tenantId" TEXT NOT NULL,
  "identityId" TEXT NOT NULL,
  "role" TEXT NOT NULL,
  "createdAt" DATETIME NOT NULL,
  PRIMARY KEY ("tenantId", "identityId"),
  FOREIGN KEY ("tenantId") REFERENCES "Tenant" ("id"),
  FOREIGN KEY ("identityId") REFERENCES "Identity" ("id")
);
CREATE INDEX "Membership_identityId_idx" ON "Membership" ("identityId");

CREATE TABLE "Token" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "hash" TEXT NOT NULL,
  "prefix" TEXT NOT NULL,
  "identityId" TEXT NOT NULL,
  "tenantId" TEXT,
  "scopes" JSONB NOT NULL,
  "repos" JSONB,
  "visibility" TEXT NOT NULL,
  "createdAt" DATETIME NOT NULL,
  "expiresAt" DATETIME,
  "revokedAt" DATETIME,
  "lastUsedAt" DATETIME,
  FOREIGN KEY ("identityId") REFERENCES "Identity" ("id"),
  FOREIGN KEY ("tenantId") REFERENCES "Tenant" ("id")
);
CREATE UNIQUE INDEX "Token_hash_key" ON "Token" ("hash");
CREATE INDEX "Token_tenantId_createdAt_idx" ON "Token" ("tenantId", "createdAt");
CREATE INDEX "Token_identityId_idx" ON "Token" ("identityId");

CREATE TABLE "Session" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "identityId" TEXT NOT NULL,
  "address" TEXT NOT NULL,
  "userAgent" TEXT NOT NULL,
  "createdAt" DATETIME NOT NULL,
  "expiresAt" DATETIME NOT NULL,
  FOREIGN KEY ("identityId") REFERENCES "Identity" ("id")
);
CREATE INDEX "Session_identityId_idx" ON "Session" ("identityId");

CREATE TABLE "Link" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "hash" TEXT NOT NULL,
  "purpose" TEXT NOT NULL,
  "identityId" TEXT,
  "tenantId" TEXT,
  "role" TEXT,
  "deploymentRole" TEXT,
  "label" TEXT,
  "createdById" TEXT NOT NULL,
  "createdAt" DATETIME NOT NULL,
  "expiresAt" DATETIME NOT NULL
);
CREATE UNIQUE INDEX "Link_hash_key" ON "Link" ("hash");
CREATE INDEX "Link_tenantId_idx" ON "Link" ("tenantId");

CREATE TABLE "Scope" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "tenantId" TEXT NOT NULL,
  "substrate" TEXT NOT NULL,
  "ownerId" TEXT NOT NULL,
  "version" INTEGER NOT NULL,
  "collectionId" TEXT,
  "indexError" TEXT,
  FOREIGN KEY ("tenantId") REFERENCES "Tenant" ("id")
);
CREATE UNIQUE INDEX "Scope_tenantId_substrate_ownerId_key" ON "Scope" ("tenantId", "substrate", "ownerId");

CREATE TABLE "Repo" (
  "scopeId" TEXT NOT NULL,
  "slug" TEXT NOT NULL,
  "headRevision" TEXT,
  "needsResync" BOOLEAN NOT NULL,
  "branch" TEXT,
  "expectedChunks" INTEGER,
  "fileCount" INTEGER NOT NULL,
  "chunkCount" INTEGER NOT NULL,
  "byteCount" BIGINT NOT NULL,
  "pushedAt" DATETIME NOT NULL,
  PRIMARY KEY ("scopeId", "slug"),
  FOREIGN KEY ("scopeId") REFERENCES "Scope" ("id")
);

CREATE TABLE "File" (
  "scopeId" TEXT NOT NULL,
  "repoSlug" TEXT NOT NULL,
  "sourcePath" TEXT NOT NULL,
  "digest" TEXT NOT NULL,
  "batchRevision" TEXT,
  "parserDigest" TEXT,
  "chunkCount" INTEGER NOT NULL,
  "byteCount" INTEGER NOT NULL,
  "updatedAt" DATETIME NOT NULL,
  PRIMARY KEY ("scopeId", "repoSlug", "sourcePath")
);
CREATE INDEX "File_parserDigest_scopeId_repoSlug_sourcePath_idx" ON "File" ("parserDigest", "scopeId", "repoSlug", "sourcePath");

CREATE TABLE "Chunk" (
  "scopeId" TEXT NOT NULL,
  "seq" INTEGER NOT NULL,
  "id" TEXT NOT NULL,
  "repoSlug" TEXT NOT NULL,
  "sourcePath" TEXT NOT NULL,
  "ordinal" INTEGER NOT NULL,
  "kind" TEXT NOT NULL,
  "name" TEXT NOT NULL,
  "lineStart" INTEGER,
  "lineEnd" INTEGER,
  "className" TEXT,
  "extends" TEXT,
  "textHash" TEXT NOT NULL,
  "byteCount" INTEGER NOT NULL,
  "originId" TEXT NOT NULL,
  "originName" TEXT NOT NULL,
  "ingestedAt" DATETIME NOT NULL,
  "details" TEXT NOT NULL,
  "content" TEXT NOT NULL,
  PRIMARY KEY ("scopeId", "seq")
);
CREATE UNIQUE INDEX "Chunk_scopeId_id_key" ON "Chunk" ("scopeId", "id");
CREATE INDEX "Chunk_scopeId_repoSlug_sourcePath_ordinal_idx" ON "Chunk" ("scopeId", "repoSlug", "sourcePath", "ordinal");
CREATE INDEX "Chunk_scopeId_textHash_idx" ON "Chunk" ("scopeId", "textHash");
CREATE INDEX "Chunk_scopeId_className_idx" ON "Chunk" ("scopeId", "className");

CREATE TABLE "Vector" (
  "scopeId" TEXT NOT NULL,
  "textHash" TEXT NOT NULL,
  "model" TEXT NOT NULL,
  "windows" INTEGER NOT NULL,
  "data" BLOB NOT NULL,
  PRIMARY KEY ("scopeId", "textHash", "model")
);

CREATE TABLE "Backlog" (
  "scopeId" TEXT NOT NULL,
  "seq" INTEGER NOT NULL,
  "attempts" INTEGER NOT NULL DEFAULT 0,
  "retryAt" DATETIME,
  "error" TEXT,
  PRIMARY KEY ("scopeId", "seq"),
  FOREIGN KEY ("scopeId", "seq") REFERENCES "Chunk" ("scopeId", "seq") ON DELETE CASCADE
);
CREATE INDEX "Backlog_scopeId_attempts_seq_idx" ON "Backlog" ("scopeId", "attempts", "seq");

CREATE TABLE "Removal" (
  "scopeId" TEXT NOT NULL,
  "version" INTEGER NOT NULL,
  "seq" INTEGER NOT NULL,
  "inChroma" BOOLEAN NOT NULL,
  PRIMARY KEY ("scopeId", "version")
);
CREATE INDEX "Removal_inChroma_scopeId_idx" ON "Removal" ("inChroma", "scopeId");

CREATE TABLE "Push" (
  "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  "publicId" TEXT NOT NULL,
  "tenantId" TEXT NOT NULL,
  "scopeId" TEXT NOT NULL,
  "repoSlug" TEXT NOT NULL,
  "actorId" TEXT NOT NULL,
  "actorName" TEXT NOT NULL,
  "credentialId" TEXT NOT NULL,
  "headRevision" TEXT,
  "status" TEXT NOT NULL,
  "startedAt" DATETIME NOT NULL,
  "updatedAt" DATETIME NOT NULL,
  "completedAt" DATETIME,
  "report" JSONB NOT NULL
);
CREATE UNIQUE INDEX "Push_publicId_key" ON "Push" ("publicId");
CREATE INDEX "Push_scopeId_id_idx" ON "Push" ("scopeId", "id");
CREATE INDEX "Push_status_idx" ON "Push" ("status");

CREATE TABLE "SpoofEvent" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "tenantId" TEXT NOT NULL,
  "field" TEXT NOT NULL,
  "claimed" TEXT NOT NULL,
  "actual" TEXT NOT NULL,
  "outcome" TEXT NOT NULL,
  "credentialId" TEXT NOT NULL,
  "identityName" TEXT NOT NULL,
  "address" TEXT NOT NULL,
  "requestId" TEXT NOT NULL,
  "count" INTEGER NOT NULL,
  "firstAt" DATETIME NOT NULL,
  "lastAt" DATETIME NOT NULL,
  "reviewed" BOOLEAN NOT NULL,
  "reviewedAt" DATETIME,
  "reviewedBy" TEXT,
  "note" TEXT
);
CREATE INDEX "SpoofEvent_firstAt_id_idx" ON "SpoofEvent" ("firstAt", "id");
CREATE INDEX "SpoofEvent_tenantId_firstAt_id_idx" ON "SpoofEvent" ("tenantId", "firstAt", "id");
CREATE INDEX "SpoofEvent_credentialId_firstAt_id_idx" ON "SpoofEvent" ("credentialId", "firstAt", "id");
CREATE INDEX "SpoofEvent_reviewed_firstAt_id_idx" ON "SpoofEvent" ("reviewed", "firstAt", "id");
CREATE INDEX "SpoofEvent_tenantId_reviewed_firstAt_id_idx" ON "SpoofEvent" ("tenantId", "reviewed", "firstAt", "id");
CREATE INDEX "SpoofEvent_field_firstAt_id_idx" ON "SpoofEvent" ("field", "firstAt", "id");
CREATE INDEX "SpoofEvent_outcome_firstAt_id_idx" ON "SpoofEvent" ("outcome", "firstAt", "id");
CREATE INDEX "SpoofEvent_field_reviewed_firstAt_id_idx" ON "SpoofEvent" ("field", "reviewed", "firstAt", "id");
CREATE INDEX "SpoofEvent_outcome_reviewed_firstAt_id_idx" ON "SpoofEvent" ("outcome", "reviewed", "firstAt", "id");
CREATE INDEX "SpoofEvent_tenantId_field_firstAt_id_idx" ON "SpoofEvent" ("tenantId", "field", "firstAt", "id");
CREATE INDEX "SpoofEvent_tenantId_outcome_firstAt_id_idx" ON "SpoofEvent" ("tenantId", "outcome", "firstAt", "id");

CREATE TABLE "AuditEvent" (
  "chain" TEXT NOT NULL,
  "seq" INTEGER NOT NULL,
  "at" DATETIME NOT NULL,
  "action" TEXT NOT NULL,
  "actorId" TEXT NOT NULL,
  "actorName" TEXT NOT NULL,
  "credentialId" TEXT NOT NULL,
  "address" TEXT NOT NULL,
  "requestId" TEXT NOT NULL,
  "target" TEXT NOT NULL,
  "before" TEXT,
  "after" TEXT,
  "hash" TEXT NOT NULL,
  PRIMARY KEY ("chain", "seq")
);
CREATE INDEX "AuditEvent_at_chain_seq_idx" ON "AuditEvent" ("at", "chain", "seq");
CREATE INDEX "AuditEvent_chain_at_seq_idx" ON "AuditEvent" ("chain", "at", "seq");
CREATE INDEX "AuditEvent_action_at_chain_seq_idx" ON "AuditEvent" ("action", "at", "chain", "seq");
CREATE INDEX "AuditEvent_chain_action_at_seq_idx" ON "AuditEvent" ("chain", "action", "at", "seq");
CREATE INDEX "AuditEvent_actorName_at_chain_seq_idx" ON "AuditEvent" ("actorName", "at", "chain", "seq");
CREATE INDEX "AuditEvent_chain_actorName_at_seq_idx" ON "AuditEvent" ("chain", "actorName", "at", "seq");
CREATE INDEX "AuditEvent_actorName_action_at_chain_seq_idx" ON "AuditEvent" ("actorName", "action", "at", "chain", "seq");

CREATE TABLE "Activity" (
  "tenantId" TEXT NOT NULL,
  "hour" DATETIME NOT NULL,
  "pushes" INTEGER NOT NULL,
  "searches" INTEGER NOT NULL,
  "spoofs" INTEGER NOT NULL,
  PRIMARY KEY ("tenantId", "hour")
);
CREATE INDEX "Activity_hour_idx" ON "Activity" ("hour");

CREATE TABLE "MemorySession" (
  "scopeId" TEXT NOT NULL,
  "id" TEXT NOT NULL,
  "memoryCount" INTEGER NOT NULL,
  "lastAt" DATETIME NOT NULL,
  "summaryDue" BOOLEAN NOT NULL,
  PRIMARY KEY ("scopeId", "id"),
  FOREIGN KEY ("scopeId") REFERENCES "Scope" ("id")
);
CREATE INDEX "MemorySession_scopeId_lastAt_id_idx" ON "MemorySession" ("scopeId", "lastAt", "id");
CREATE INDEX "MemorySession_summaryDue_lastAt_idx" ON "MemorySession" ("summaryDue", "lastAt");

CREATE TABLE "Ledger" (
  "stream" TEXT NOT NULL PRIMARY KEY,
  "seq" INTEGER NOT NULL,
  "kb" INTEGER NOT NULL,
  "memory" INTEGER NOT NULL
);

CREATE TABLE "Outbox" (
  "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  "stream" TEXT NOT NULL,
  "seq" INTEGER NOT NULL,
  "entry" TEXT NOT NULL
);

CREATE TABLE "Job" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "kind" TEXT NOT NULL,
  "status" TEXT NOT NULL,
  "actorName" TEXT NOT NULL,
  "request" TEXT NOT NULL,
  "result" TEXT,
  "error" TEXT,
  "step" TEXT NOT NULL,
  "done" INTEGER NOT NULL,
  "total" INTEGER NOT NULL,
  "pausedTenantId" TEXT,
  "startedAt" DATETIME NOT NULL,
  "finishedAt" DATETIME
);
CREATE INDEX "Job_startedAt_id_idx" ON "Job" ("startedAt", "id");
CREATE INDEX "Job_kind_startedAt_idx" ON "Job" ("kind", "startedAt");
CREATE INDEX "Job_pausedTenantId_idx" ON "Job" ("pausedTenantId");

CREATE TABLE "Alert" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "rule" TEXT NOT NULL,
  "tenantId" TEXT,
  "severity" TEXT NOT NULL,
  "detail" TEXT NOT NULL,
  "raisedAt" DATETIME NOT NULL,
  "seenAt" DATETIME NOT NULL,
  "acknowledgedBy" TEXT,
  "silencedUntil" DATETIME,
  "resolvedAt" DATETIME,
  "resolvedBy" TEXT
);
CREATE INDEX "Alert_resolvedAt_raisedAt_idx" ON "Alert" ("resolvedAt", "raisedAt");
CREATE INDEX "Alert_raisedAt_id_idx" ON "Alert" ("raisedAt", "id");
CREATE INDEX "Alert_rule_tenantId_resolvedAt_idx" ON "Alert" ("rule", "tenantId", "resolvedAt");

CREATE TABLE "AlertRule" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "severity" TEXT NOT NULL
);

CREATE TABLE "Webhook" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "name" TEXT NOT NULL,
  "host" TEXT NOT NULL,
  "format" TEXT NOT NULL,
  "minSeverity" TEXT NOT NULL,
  "sealed" TEXT NOT NULL,
  "createdAt" DATETIME NOT NULL
);

CREATE TABLE "Delivery" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "webhookId" TEXT NOT NULL,
  "tenantId" TEXT,
  "notice" TEXT NOT NULL,
  "attempts" INTEGER NOT NULL,
  "nextAt" DATETIME,
  "error" TEXT,
  "createdAt" DATETIME NOT NULL
);
CREATE INDEX "Delivery_nextAt_idx" ON "Delivery" ("nextAt");
CREATE INDEX "Delivery_webhookId_createdAt_idx" ON "Delivery" ("webhookId", "createdAt");

CREATE TABLE "Parser" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "tenantId" TEXT,
  "parserId" TEXT NOT NULL,
  "version" TEXT NOT NULL,
  "digest" TEXT NOT NULL,
  "origin" TEXT NOT NULL,
  "status" TEXT NOT NULL,
  "reason" TEXT,
  "keyId" TEXT,
  "signature" TEXT,
  "submitterId" TEXT NOT NULL,
  "submitterName" TEXT NOT NULL,
  "createdAt" DATETIME NOT NULL,
  "approvedAt" DATETIME,
  "decidedBy" TEXT,
  "decidedAt" DATETIME,
  "manifest" TEXT NOT NULL,
  "samples" TEXT NOT NULL,
  "source" TEXT NOT NULL
);
CREATE INDEX "Parser_tenantId_status_idx" ON "Parser" ("tenantId", "status");
CREATE INDEX "Parser_status_createdAt_id_idx" ON "Parser" ("status", "createdAt", "id");
CREATE INDEX "Parser_createdAt_id_idx" ON "Parser" ("createdAt", "id");

CREATE TABLE "PublisherKey" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "name" TEXT NOT NULL,
  "publicKey" TEXT NOT NULL,
  "tenants" TEXT NOT NULL,
  "createdAt" DATETIME NOT NULL
);

CREATE TABLE "ParserPause" (
  "tenantId" TEXT NOT NULL,
  "versionId" TEXT NOT NULL,
  "cause" TEXT NOT NULL,
  "pausedAt" DATETIME NOT NULL,
  PRIMARY KEY ("tenantId", "versionId")
);

CREATE TABLE "Remote" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "tenantId" TEXT NOT NULL,
  "repoSlug" TEXT NOT NULL,
  "url" TEXT NOT NULL,
  "branch" TEXT NOT NULL,
  "everyMinutes" INTEGER,
  "tokenId" TEXT NOT NULL,
  "sealed" TEXT NOT NULL,
  "createdAt" DATETIME NOT NULL
);
CREATE UNIQUE INDEX "Remote_tenantId_repoSlug_key" ON "Remote" ("tenantId", "repoSlug");

CREATE TABLE "Pull" (
  "remoteId" TEXT NOT NULL PRIMARY KEY,
  "tenantId" TEXT NOT NULL,
  "at" DATETIME NOT NULL,
  "revision" TEXT,
  "error" TEXT
);

CREATE TABLE "ModelChoice" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "sealed" TEXT NOT NULL,
  "settingsDigest" TEXT NOT NULL
);
