import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '@/server/core/ids';
import type { ServerSecrets } from '@/server/core/sealed';
import type { Settings } from '@/server/core/settings';

export const randomSecret = () => randomBytes(32).toString('hex');

export const TOKEN_PREFIX = 'bh_';
/** Shown in place of the first characters of the bootstrap token, which an operator chose. */
export const BOOTSTRAP_PREFIX = 'bootstrap';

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

export const secretFiles = (home: string) => ({
  current: join(home, 'secret'),
  retired: join(home, 'retired-secrets'),
});

export function keptSecrets(home: string) {
  const read = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8').trim() : '');
  const files = secretFiles(home);
  return {
    current: read(files.current) || undefined,
    retired: read(files.retired).split('\n').filter(Boolean),
  };
}

/** From the settings, and else from the home. */
export function knownSecrets({ secret, secondSecret, retiredSecrets, home }: Settings) {
  const kept = keptSecrets(home);
  return {
    current: secret ?? kept.current,
    second: secondSecret,
    retired: [...retiredSecrets, ...kept.retired],
  };
}

/** Where there is no current secret, one is made and kept in the home. */
export function serverSecret(settings: Settings): ServerSecrets {
  const { current, ...others } = knownSecrets(settings);
  if (current) return { current, ...others };
  const made = randomSecret();
  writeFileSync(secretFiles(settings.home).current, made, { mode: 0o600, flush: true });
  return { current: made, ...others };
}
