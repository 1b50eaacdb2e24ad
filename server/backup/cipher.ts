import { Readable } from 'node:stream';
import type { ReadableStream as NodeWebStream } from 'node:stream/web';
import { StartupError } from '@/server/core/errors';

export const ENCRYPTED = '.age';

export interface Cipher {
  /** What the names of new objects end in. */
  suffix: string;
  encrypt(plain: Readable): Promise<Readable>;
  /** The name says whether the object is encrypted. */
  decrypt(name: string, stored: Readable): Promise<Readable>;
}

const NO_KEY: Cipher = {
  suffix: '',
  encrypt: async (plain) => plain,
  async decrypt(name, stored) {
    if (!name.endsWith(ENCRYPTED)) return stored;
    stored.destroy();
    throw new Error('it is encrypted, and BULKHEAD_BACKUP_AGE_KEY is not set');
  },
};

const through = async (
  stream: Readable,
  transform: (web: ReadableStream<Uint8Array>) => Promise<ReadableStream<Uint8Array>>,
) =>
  Readable.fromWeb((await transform(Readable.toWeb(stream) as ReadableStream<Uint8Array>)) as NodeWebStream);

/** Takes what `age-keygen` writes. The first key encrypts; any decrypts, so an old one can stay until its backups go. */
export async function cipherOf(keyFile: string | undefined): Promise<Cipher> {
  if (!keyFile) return NO_KEY;
  const age = await import('age-encryption');
  const [encrypter, decrypter] = [new age.Encrypter(), new age.Decrypter()];
  try {
    const identities = keyFile.match(/AGE-SECRET-KEY-[\w-]+/g) ?? [];
    encrypter.addRecipient(await age.identityToRecipient(identities[0] ?? ''));
    for (const identity of identities) decrypter.addIdentity(identity);
  } catch {
    throw new StartupError(
      'Bad setting BULKHEAD_BACKUP_AGE_KEY: must be a secret key from age-keygen, which starts with AGE-SECRET-KEY-.',
    );
  }
  return {
    suffix: ENCRYPTED,
    encrypt: (plain) => through(plain, (web) => encrypter.encrypt(web)),
    decrypt: async (name, stored) =>
      name.endsWith(ENCRYPTED) ? through(stored, (web) => decrypter.decrypt(web)) : stored,
  };
}
