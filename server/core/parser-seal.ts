import { createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import { attempt } from 'es-toolkit';
import { badField } from './errors';
import { sha256 } from './ids';

export const packageDigest = ({ manifest, source }: { manifest: string; source: string }) =>
  sha256(`${sha256(manifest)}\n${sha256(source)}\n`);

export const keyIdOf = (publicKey: KeyObject) => sha256(publicKey.export({ type: 'spki', format: 'der' }));

/** The prefix keeps a signature made for another purpose from passing as a parser's. */
const statement = (digest: string) => Buffer.from(`bulkhead-parser-v1:${digest}`);

export const signDigest = (digest: string, privateKey: KeyObject) => ({
  keyId: keyIdOf(createPublicKey(privateKey)),
  value: sign(null, statement(digest), privateKey).toString('base64'),
});

export const isSignedBy = (publicKey: string, digest: string, signature: string) =>
  verify(null, statement(digest), publicKey, Buffer.from(signature, 'base64'));

export function readPublicKey(pem: string) {
  // Node would quietly derive the public key from it.
  if (pem.includes('PRIVATE KEY'))
    throw badField(
      'publicKey',
      'This is a private key, which must stay with the publisher. Give the .pub file.',
    );
  const [, key] = attempt(() => createPublicKey(pem.trim()));
  if (key?.asymmetricKeyType !== 'ed25519')
    throw badField(
      'publicKey',
      'This is not an Ed25519 public key in PEM form. "bulkhead parser keygen" makes one.',
    );
  return { id: keyIdOf(key), publicKey: String(key.export({ type: 'spki', format: 'pem' })) };
}
