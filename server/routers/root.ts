import type { AnyProcedure, inferRouterInputs, inferRouterOutputs } from '@trpc/server';
import { account, me } from './access/account';
import { agents } from './access/agents';
import { links, signInMethods } from './access/links';
import { members } from './access/members';
import { tokens } from './access/tokens';
import { users } from './access/users';
import { alerts } from './alerts/alerts';
import { webhooks } from './alerts/webhooks';
import { backups, imports } from './backups/backups';
import { jobs } from './backups/jobs';
import { restores } from './backups/restores';
import { deployment } from './deployment/deployment';
import { embedding } from './deployment/embedding';
import { health } from './deployment/health';
import { documents } from './kb/documents';
import { ingest, sync } from './kb/ingest';
import { ingestionProgress } from './kb/progress';
import { indexing, pushes } from './kb/pushes';
import { remotes } from './kb/remotes';
import { repos } from './kb/repos';
import { search } from './kb/search';
import { audit, tenantAudit } from './logs/audit';
import { spoofs, tenantSpoofs } from './logs/spoofs';
import { memories } from './memory/memories';
import { summaries } from './memory/summaries';
import { type Declaration, router } from './operation';
import { parsers } from './parsers/parsers';
import { publisherKeys } from './parsers/publisher-keys';
import { tenantParsers } from './parsers/tenant-parsers';
import { tenants } from './tenants/tenants';

/** Every operation, declared once. All three doors serve this. */
export const appRouter = router({
  ingest,
  sync,
  remotes,
  search,
  repos,
  documents,
  pushes,
  indexing,
  ingestionProgress,
  memories,
  summaries,
  parsers,
  tenantParsers,
  publisherKeys,

  me,
  account,
  signInMethods,
  links,
  tenants,
  tokens,
  members,
  agents,
  users,

  spoofs,
  tenantSpoofs,
  audit,
  tenantAudit,
  backups,
  restores,
  imports,
  jobs,
  alerts,
  webhooks,
  deployment,
  embedding,
  health,
});

export type AppRouter = typeof appRouter;
export type Inputs = inferRouterInputs<AppRouter>;
export type Outputs = inferRouterOutputs<AppRouter>;

// tRPC types this record as nested, though it holds the dotted paths.
const procedures = appRouter._def.procedures as unknown as Record<string, AnyProcedure>;

export const operations = Object.entries(procedures).map(([path, procedure]) => ({
  path,
  procedure,
  ...(procedure._def.meta as Declaration),
}));
