import { TRPCError } from '@trpc/server';
import { ZodError } from 'zod';
import { Refusal } from '@/server/core/errors';
import type { RequestOrigin } from '@/server/core/grant';
import { log } from '@/server/core/log';
import { describeIssues } from '@/server/core/names';
import { Outage } from '@/server/core/outage';
import { notesOn } from '@/server/core/request-notes';
import type { Settings } from '@/server/core/settings';
import { outageOf } from '@/server/outages/outage-of';

const RETRY_AFTER_SECONDS = 5;

function asRefusal(error: unknown): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (!(error instanceof TRPCError)) return undefined;
  if (error.code !== 'BAD_REQUEST' || !(error.cause instanceof ZodError)) return asRefusal(error.cause);
  const named = error.cause.issues.filter(({ path }) => path.length > 0).slice(0, 20);
  const fieldErrors = Object.fromEntries(named.map(({ path, message }) => [String(path[0]), message]));
  return new Refusal('BAD_REQUEST', describeIssues(error.cause), { fieldErrors });
}

/** The one place that decides what a caller learns of an error: a refusal's words, and nothing of any other. */
export function errorForCaller(error: unknown, request: RequestOrigin): TRPCError {
  const cause = (error instanceof TRPCError && error.cause) || error;
  const refusal = asRefusal(error) ?? outageOf(cause);
  const notes = notesOn(request);
  notes.code = refusal?.code ?? 'INTERNAL_SERVER_ERROR';
  if (refusal instanceof Outage) notes.outage = refusal;
  if (refusal) return new TRPCError({ code: refusal.code, message: refusal.message, cause: refusal });
  log.error({ err: cause, requestId: request.id }, 'A request failed');
  const message = `The server failed. Its log has the cause, under request ${request.id}.`;
  return new TRPCError({ code: 'INTERNAL_SERVER_ERROR', message });
}

export function detailsOf({ cause, code }: TRPCError): Refusal['details'] {
  const details = cause instanceof Refusal ? cause.details : {};
  return code === 'SERVICE_UNAVAILABLE' ? { retryAfterSeconds: RETRY_AFTER_SECONDS, ...details } : details;
}

export const RESOURCE_METADATA_PATH = '/.well-known/oauth-protected-resource';

export function errorHeaders(error: TRPCError | undefined, { oidc, url }: Settings): Record<string, string> {
  if (error?.code === 'UNAUTHORIZED') {
    return {
      'www-authenticate': oidc ? `Bearer resource_metadata="${url}${RESOURCE_METADATA_PATH}"` : 'Bearer',
    };
  }
  const seconds = error && detailsOf(error).retryAfterSeconds;
  return seconds ? { 'retry-after': String(seconds) } : {};
}
