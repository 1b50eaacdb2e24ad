import { createPrivateKey, generateKeyPairSync } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from 'es-toolkit';
import { PACKAGE_FILES, readJsonFile, signatureSchema } from '@/server/core/parser-package';
import { keyIdOf, packageDigest, signDigest } from '@/server/core/parser-seal';
import { readExactText, readPackage } from '@/server/parsers/package-folder';
import { asJsonFile, writeNewFiles } from './new-files';

export function makeKeyPair(name: string) {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const files = { privateKeyFile: `${name}.key`, publicKeyFile: `${name}.pub` };
  writeNewFiles([
    {
      path: files.privateKeyFile,
      text: String(privateKey.export({ type: 'pkcs8', format: 'pem' })),
      mode: 0o600,
    },
    { path: files.publicKeyFile, text: String(publicKey.export({ type: 'spki', format: 'pem' })) },
  ]);
  return { keyId: keyIdOf(publicKey), ...files };
}

export function signPackage(folder: string, keyFile: string) {
  const digest = packageDigest(readPackage(folder));
  const pem = readExactText(keyFile).trim();
  const [, key] = attempt(() => createPrivateKey({ key: pem, passphrase: '' }));
  if (key?.asymmetricKeyType !== 'ed25519')
    throw new Error(
      `${keyFile} is not an unencrypted Ed25519 private key in PEM form. "bulkhead parser keygen" makes one.`,
    );
  const signature = signDigest(digest, key);
  const file = join(folder, PACKAGE_FILES.signature);
  writeFileSync(file, asJsonFile(signature));
  return { digest, keyId: signature.keyId, file };
}

export function readSignature(folder: string) {
  const file = join(folder, PACKAGE_FILES.signature);
  return existsSync(file) ? readJsonFile('signature', signatureSchema, readExactText(file)) : undefined;
}
