import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '@/server/core/ids';
import type { Settings } from '@/server/core/settings';

const randomSecret = () => randomBytes(32).toString('hex');

export const TOKEN_PREFIX = 'bh_';

/** A token has 256 random bits, so a fast hash protects it as well as a slow one would. */
export function newToken() {
  const token = TOKEN_PREFIX + randomSecret();
  return { token, digest: { hash: sha256(token), prefix: token.slice(0, TOKEN_PREFIX.length + 6) } };
}

/** The code rides in the fragment, which browsers send to no server and no log. */
export function newLink({ url }: Settings, page: 'setup' | 'join' | 'reset' | 'recover', expiresAt: Date) {
  const code = randomSecret();
  return { url: `${url}/${page}#${code}`, secret: { hash: sha256(code), expiresAt } };
}

/** The setting, or else a secret made once and kept in the home. */
export function serverSecret({ secret, home }: Settings): string {
  if (secret) return secret;
  const file = join(home, 'secret');
  const kept = existsSync(file) ? readFileSync(file, 'utf8').trim() : '';
  if (kept) return kept;
  const made = randomSecret();
  writeFileSync(file, made, { mode: 0o600, flush: true });
  return made;
}
