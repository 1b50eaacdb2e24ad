import { AsyncLocalStorage } from 'node:async_hooks';
import type { RequestOrigin } from './grant';

type SignInRequest = RequestOrigin & { userAgent: string };

/** Carries the request into next-auth's callbacks, which are not given one. */
export const signInRequests = new AsyncLocalStorage<SignInRequest>();

export function currentRequest(): SignInRequest {
  const request = signInRequests.getStore();
  if (!request) throw new Error('Called outside a sign-in request.');
  return request;
}
