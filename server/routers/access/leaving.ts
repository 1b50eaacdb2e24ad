import { z } from 'zod';
import { requireUnlimited } from '@/server/auth/delegation';
import type { TenantGrant } from '@/server/core/grant';
import { plainText } from '@/server/core/names';
import type { Context } from '@/server/routers/context';
import { DONE } from '@/server/routers/schemas';
import type { Bequest } from '@/server/store/private-content';

export const bequest = {
  privateContent: z.enum(['purge', 'hand-over']).optional().describe('Needed if they hold any.'),
  heir: plainText(100).optional().describe('Who takes it over: the id of a member or an agent, or "team".'),
};

/** Removes a member or an agent, and has the indexes follow their content. */
export async function seeOff(
  { services, grant }: Context & { grant: TenantGrant },
  { privateContent }: Bequest,
  remove: () => Promise<unknown>,
) {
  if (privateContent) requireUnlimited(grant);
  await remove();
  for (const scope of privateContent ? await services.store.upkeep(grant).scopes() : []) {
    services.indexer.wake(scope);
    await services.keywords.catchUp(scope);
  }
  return DONE;
}
