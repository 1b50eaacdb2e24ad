import type { IncomingMessage, ServerResponse } from 'node:http';
import type { TRPCError } from '@trpc/server';
import type { Context } from '@/server/routers/context';

/** A request that has been let in: its origin is allowed, its credential checked, its body within limits. */
export interface Call {
  request: IncomingMessage;
  response: ServerResponse;
  path: string;
  /** JSON, or empty. */
  body: string;
  context: Context;
}

/** One protocol in front of the router. */
export interface Door {
  serves(path: string): boolean;
  /** Whether the path may carry a push, and so a large body. */
  takesPushes(path: string): boolean;
  /** Whether a caller without a credential is turned away before any operation is looked up. */
  needsCredential: boolean;
  /** An error from before the router, in the protocol's own shape. */
  errorBody(error: TRPCError, status: number): object;
  handle(call: Call): Promise<void>;
}

export function sendJson(
  response: ServerResponse,
  status: number,
  body: object,
  headers: Record<string, string> = {},
) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

/** Libraries that build their own context find ours here. */
export const contextOf = (request: IncomingMessage) =>
  (request as IncomingMessage & { context: Context }).context;
