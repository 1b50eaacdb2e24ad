import type { IncomingMessage } from 'node:http';
import { Refusal } from '@/server/core/errors';

const LOOPBACK_NAMES = ['127.0.0.1', 'localhost', '[::1]'];

/** A server on loopback is opened under any of its names. */
export function allowedOrigins(publicUrl: string) {
  const { hostname } = new URL(publicUrl);
  return (LOOPBACK_NAMES.includes(hostname) ? LOOPBACK_NAMES : [hostname]).map((name) =>
    publicUrl.replace(hostname, name),
  );
}

const refusal = (allowed: string[]) =>
  new Refusal(
    'FORBIDDEN',
    `This request must come from ${allowed[0]}. If the console is at another address, set BULKHEAD_URL to it.`,
  );

export function refuseForeignOrigin({ headers: { origin } }: IncomingMessage, allowed: string[]) {
  if (origin !== undefined && !allowed.includes(origin)) throw refusal(allowed);
}

/** A browser sends its cookie by itself, so a change made with one has to say where it comes from. */
export function requireOrigin({ method, headers }: IncomingMessage, allowed: string[]) {
  if (method !== 'GET' && headers.origin === undefined) throw refusal(allowed);
}
