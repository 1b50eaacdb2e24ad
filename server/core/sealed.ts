import { hkdfSync } from 'node:crypto';
import { CompactEncrypt, compactDecrypt } from 'jose';

/** Encrypts credentials that the server has to store and later use, under a key from its secret. */
export function sealer(secret: string) {
  const key = new Uint8Array(hkdfSync('sha256', secret, '', 'bulkhead stored credentials', 32));
  return {
    seal: (value: object) =>
      new CompactEncrypt(Buffer.from(JSON.stringify(value)))
        .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
        .encrypt(key),

    async open<Value>(sealed: string): Promise<Value> {
      const { plaintext } = await compactDecrypt(sealed, key).catch(() => {
        throw new Error('Its stored credentials were encrypted under another BULKHEAD_SECRET. Add it again.');
      });
      return JSON.parse(Buffer.from(plaintext).toString());
    },
  };
}

export type Sealer = ReturnType<typeof sealer>;
