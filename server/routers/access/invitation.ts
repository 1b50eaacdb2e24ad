import { z } from 'zod';
import { newLink } from '@/server/auth/secrets';
import { DEPLOYMENT_ROLES, TENANT_ROLES } from '@/server/core/access';
import type { DeploymentGrant, TenantGrant } from '@/server/core/grant';
import { displayName } from '@/server/core/names';
import { DAY_MS, fromNow } from '@/server/core/time';
import { instant, newLinkOutput } from '@/server/routers/schemas';
import type { Services } from '@/server/services/services';
import type { Offer } from '@/server/store/links';

const INVITATION_MS = 7 * DAY_MS;

export const invitee = z.object({
  label: displayName.describe('Who it is meant for. Whoever holds the link can use it.'),
});

export const invitationOutput = z.object({
  id: z.string(),
  label: z.string().nullable(),
  role: z.enum(TENANT_ROLES).nullable(),
  deploymentRole: z.enum(DEPLOYMENT_ROLES).nullable(),
  createdAt: instant,
  expiresAt: instant,
});

export const newInvitationOutput = invitationOutput.extend(newLinkOutput.shape);

export async function invite(
  { store, settings }: Services,
  grant: DeploymentGrant | TenantGrant,
  offer: Offer,
) {
  const { url, secret } = newLink(settings, 'join', fromNow(INVITATION_MS));
  return { ...(await store.invitations(grant).create(offer, secret)), url };
}
