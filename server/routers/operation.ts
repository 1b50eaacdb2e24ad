import { initTRPC } from '@trpc/server';
import type { OpenApiMeta, OpenApiMethod } from 'trpc-to-openapi';
import { z } from 'zod';
import { noCredential } from '@/server/auth/authenticate';
import type { DeploymentPermission, TenantPermission } from '@/server/core/access';
import { badField, messageOf, Refusal } from '@/server/core/errors';
import { checkJsonLimits } from '@/server/core/json-limits';
import { LIMITS } from '@/server/core/limits';
import { metrics } from '@/server/core/metrics';
import { tenantSlug } from '@/server/core/names';
import { notesOn } from '@/server/core/request-notes';
import type { Context } from './context';
import { detailsOf, errorForCaller } from './errors';

export type Declaration<Permission = TenantPermission | DeploymentPermission | 'public'> = {
  permission: Permission;
  /** Under `/api/v1`. */
  route: `${OpenApiMethod} /${string}`;
  summary: string;
  /** The audit event. Without one, the store lets the operation change nothing. */
  event?: string;
  /** Its input may hold as many values as a push, so its schema has to stop short on a long list by itself. */
  takesPush?: true;
  /** Also offers the operation over MCP, at `/mcp` and at each named service's endpoint. */
  tool?: { name: string; description: string; services: readonly ('kb' | 'mc')[] };
};

const trpc = initTRPC
  .context<Context>()
  .meta<OpenApiMeta>()
  .create({
    isDev: false,
    errorFormatter: ({ shape: { data, ...shape }, error }) => ({
      ...shape,
      data: { code: data.code, httpStatus: data.httpStatus, ...detailsOf(error) },
    }),
  });

export const { router } = trpc;

const saysDegraded = (answer: unknown) => Boolean(Object(answer).degraded || Object(answer).degradedReason);

// The bare procedure builder stays in this file, so no operation can be declared without a permission.
function declare(declaration: Declaration) {
  const [method, path] = declaration.route.split(' ') as [OpenApiMethod, `/${string}`];
  const { summary, permission, tool } = declaration;
  const openapi = {
    method,
    path,
    summary,
    description: `${tool?.description ?? summary}\n\nPermission: \`${permission}\`.`,
    protect: permission !== 'public',
    errorResponses: [400, 401, 403, 404, 409, 413, 415, 429, 500, 503],
  };
  const observed = trpc.procedure
    .meta({ ...declaration, openapi })
    .use(async ({ ctx, next, path: operation }) => {
      notesOn(ctx.request).operation = operation;
      const startedAt = performance.now();
      const result = await next();
      const error = result.ok ? undefined : errorForCaller(result.error, ctx.request);
      metrics.operationSeconds.observe({ operation }, (performance.now() - startedAt) / 1000);
      metrics.operations.inc({ operation, code: error?.code ?? 'OK' });
      if (error) throw error;
      if (result.ok && saysDegraded(result.data)) metrics.degradedAnswers.inc({ operation });
      return result;
    });
  return observed.use(async ({ ctx: { raw }, getRawInput, next }) => {
    // Validation makes an issue of each bad value, and an MCP endpoint cannot tell a push by its path.
    if (!declaration.takesPush && raw.body.length > LIMITS.jsonValuesOutsidePushes)
      checkJsonLimits(raw.body, LIMITS.jsonValuesOutsidePushes);
    await getRawInput().catch((error) => {
      throw new Refusal('BAD_REQUEST', `The input cannot be read: ${messageOf(error)}`);
    });
    return next();
  });
}

function signedIn(declaration: Declaration) {
  return declare(declaration).use(({ ctx: { principal, request }, next }) => {
    if (!principal) throw noCredential();
    return next({ ctx: { principal, occasion: { request, event: declaration.event ?? null } } });
  });
}

const namedTenant = z.object({ tenant: tenantSlug });
export const optionalTenant = z.object({
  tenant: tenantSlug.optional().describe('Needed only by a person who belongs to several tenants.'),
});

/** The permission is checked before the rest of the input, so an outsider learns nothing from validation. */
function withTenantGrant(declaration: Declaration<TenantPermission>) {
  return signedIn(declaration).use(async ({ ctx, getRawInput, next }) => {
    const { data, error } = optionalTenant.safeParse({ tenant: Object(await getRawInput()).tenant });
    if (error) throw badField('tenant', `tenant: ${error.issues[0]?.message}`);
    const grant = await ctx.services.grants.forTenant(
      ctx.principal,
      declaration.permission,
      data.tenant,
      ctx.occasion,
    );
    notesOn(ctx.request).tenantId = grant.tenantId;
    return next({ ctx: { grant } });
  });
}

/** An operation on the tenant that its route names. */
export const inTenant = (declaration: Declaration<TenantPermission>) =>
  withTenantGrant(declaration).input(namedTenant);

/** An operation on the caller's own tenant. */
export const inOwnTenant = (declaration: Declaration<TenantPermission>) =>
  withTenantGrant(declaration).input(optionalTenant);

/** An operation on the caller's account, or across tenants. */
export const inDeployment = (declaration: Declaration<DeploymentPermission>) =>
  signedIn(declaration).use(async ({ ctx, next }) => {
    const grant = await ctx.services.grants.forDeployment(
      ctx.principal,
      declaration.permission,
      ctx.occasion,
    );
    return next({ ctx: { grant } });
  });

/** An operation for those who have no credential yet. It gets no Grant. */
export const inPublic = (declaration: Declaration<'public'>) =>
  declare(declaration).use(({ ctx: { request }, next }) =>
    next({ ctx: { occasion: { request, event: declaration.event ?? null } } }),
  );
