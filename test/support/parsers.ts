import { generateKeyPairSync } from 'node:crypto';
import { packageDigest, signDigest } from '@/server/core/parser-seal';

export const BY_LINE = `export default function parse({ content }) {
  return content.split('\\n').filter(Boolean).map((line, at) => ({ kind: 'line', name: 'line ' + (at + 1), content: line }));
}
`;

export const parserPackage = ({
  id = 'lines',
  version = '1.0.0',
  patterns = ['*.log'],
  source = BY_LINE,
} = {}) => ({
  manifest: JSON.stringify({ id, version, patterns }, null, 2),
  source,
  samples: [{ sourcePath: 'sample.log', content: 'The tide turns.\nThe ferry leaves.\n' }],
});

export const submit = (caller, offered) =>
  caller.trpc.tenantParsers.submit.mutate({ tenant: caller.slug, ...offered });

export async function approved(server, caller, offered) {
  const { id, digest } = await submit(caller, offered);
  return server.operator.trpc.parsers.approve.mutate({ id, digest });
}

/** Pushes `{ path: text }` as raw files that name a parser. */
export const pushTo = (caller, parserId, files, envelope = {}) =>
  caller.trpc.ingest.mutate({
    repoSlug: 'repo',
    waitMs: 0,
    files: Object.entries(files).map(([sourcePath, content]) => ({ sourcePath, content, parserId })),
    ...envelope,
  });

export function newKey() {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  return {
    publicKey: publicKey.export({ type: 'spki', format: 'pem' }),
    sign: (offered) => ({ ...offered, signature: signDigest(packageDigest(offered), privateKey) }),
  };
}

export const LOG = { 'a.log': 'The tide turns.\nThe ferry leaves.\n' };
export const REFUSED = ['KB_PARSER_NOT_REGISTERED'];
export const codesOfPush = async (caller, parserId = 'lines') =>
  (await pushTo(caller, parserId, LOG)).errors.map(({ code }) => code);
export const statusesOf = async (caller) =>
  (await caller.trpc.tenantParsers.list.query({ tenant: caller.slug })).items
    .filter(({ tenantId }) => tenantId)
    .map(({ status }) => status);
