import { hkdfSync } from 'node:crypto';
import { CompactEncrypt, compactDecrypt } from 'jose';

export interface ServerSecrets {
  /** Signs sessions and seals credentials. */
  current: string;
  /** Counts as the current one does, while replicas change over one by one. */
  second: string | undefined;
  /** These only open credentials that were sealed before, as in an old backup. */
  retired: string[];
}

const keyOf = (secret: string) =>
  new Uint8Array(hkdfSync('sha256', secret, '', 'bulkhead stored credentials', 32));

/** Encrypts credentials that the server has to store and later use, under a key from its secret. */
export function sealer({ current, second, retired }: ServerSecrets) {
  const currentKey = keyOf(current);
  const keys = [
    { under: 'current' as const, key: currentKey },
    ...(second ? [{ under: 'second' as const, key: keyOf(second) }] : []),
    ...retired.map((secret) => ({ under: 'retired' as const, key: keyOf(secret) })),
  ];

  /** Undefined when no secret that the server has opens it. */
  async function inspect<Value = object>(sealed: string) {
    for (const { under, key } of keys) {
      const opened = await compactDecrypt(sealed, key).catch(() => undefined);
      if (opened) return { under, value: JSON.parse(Buffer.from(opened.plaintext).toString()) as Value };
    }
    return undefined;
  }

  return {
    inspect,

    seal: (value: object) =>
      new CompactEncrypt(Buffer.from(JSON.stringify(value)))
        .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
        .encrypt(currentKey),

    async open<Value>(sealed: string): Promise<Value> {
      const opened = await inspect<Value>(sealed);
      if (!opened)
        throw new Error(
          'Its stored credentials were encrypted under another BULKHEAD_SECRET. Add it again, or put that secret in BULKHEAD_RETIRED_SECRETS.',
        );
      return opened.value;
    },
  };
}

export type Sealer = ReturnType<typeof sealer>;
