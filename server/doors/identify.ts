import type { IncomingMessage } from 'node:http';
import { Refusal } from '@/server/core/errors';
import type { RequestOrigin } from '@/server/core/grant';
import { notesOn } from '@/server/core/request-notes';
import type { Services } from '@/server/services/services';

/** Null when no credential was sent. A bad one counts against its address. */
export async function identify({ authenticator }: Services, request: IncomingMessage, origin: RequestOrigin) {
  try {
    const principal = await authenticator.identify(request.headers, origin);
    const tokenId = principal?.token ? principal.credential.id : undefined;
    Object.assign(notesOn(origin), { actorId: principal?.actor.id, tokenId });
    return principal;
  } catch (error) {
    if (error instanceof Refusal && error.code === 'UNAUTHORIZED')
      await authenticator.countFailure(origin.address);
    throw error;
  }
}
