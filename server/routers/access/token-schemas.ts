import { uniq } from 'es-toolkit';
import { z } from 'zod';
import { expiryFor } from '@/server/auth/delegation';
import { newToken } from '@/server/auth/secrets';
import { TOKEN_SCOPES, VISIBILITIES } from '@/server/core/access';
import type { Grant } from '@/server/core/grant';
import { LIMITS } from '@/server/core/limits';
import { repoSlug } from '@/server/core/names';
import { fromNow, MINUTE_MS } from '@/server/core/time';
import { byId, instant, isoTime } from '@/server/routers/schemas';
import type { TokenList } from '@/server/store/tokens';

const expiresAt = isoTime.nullish().describe('Left out: in a year. Null: never.');

export const tokenTerms = z.object({
  scopes: z.array(z.enum(TOKEN_SCOPES)).min(1, 'choose at least one').max(20).transform(uniq),
  repos: z
    .array(repoSlug)
    .min(1, 'must name a repo, or be left out for all')
    .max(LIMITS.reposPerPush)
    .nullable()
    .default(null)
    .describe('Limits reads and writes to these repos.'),
  visibility: z.enum(VISIBILITIES).default('team').describe('The widest visibility that it may write.'),
  expiresAt,
});

export const tokenOutput = z.object({
  id: z.string(),
  prefix: z.string().describe('The first characters of the secret.'),
  tenantId: z.string().nullable().describe("Null when it carries its owner's deployment role."),
  identity: z.object({ id: z.string(), name: z.string(), kind: z.enum(['person', 'agent']) }),
  scopes: z.array(z.enum(TOKEN_SCOPES)),
  repos: z.array(z.string()).nullable(),
  visibility: z.enum(VISIBILITIES),
  createdAt: instant,
  expiresAt: instant.nullable(),
  revokedAt: instant.nullable(),
  lastUsedAt: instant.nullable(),
});

export const newTokenOutput = tokenOutput.extend({ token: z.string().describe('Shown only here.') });

export const rotation = byId.extend({
  overlapMinutes: z
    .int()
    .min(0)
    .max(30 * 24 * 60)
    .default(60)
    .describe('How long the old token keeps working.'),
  expiresAt,
});

export async function rotate(tokens: TokenList, grant: Grant, input: z.infer<typeof rotation>) {
  const { token, digest } = newToken();
  const oldExpiry = fromNow(input.overlapMinutes * MINUTE_MS);
  return { ...(await tokens.rotate(input.id, digest, expiryFor(grant, input.expiresAt), oldExpiry)), token };
}
