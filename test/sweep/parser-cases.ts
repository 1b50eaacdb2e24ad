import { approved, newKey, parserPackage, pushTo } from '@/test/support/parsers';
import { unique } from '@/test/support/server';

const none = () => ({});
const offered = (source = undefined) => parserPackage({ id: unique('parser'), patterns: [], source });

const pending = ({ owner, tenant }) => owner.trpc.tenantParsers.submit.mutate({ tenant, ...offered() });
const idOf = (make) => async (world) => ({ id: (await make(world)).id });
const withReason = (make) => async (world) => ({ id: (await make(world)).id, reason: 'Not needed.' });

async function used({ server, owner }, source = undefined, files = 1) {
  const parser = await approved(server, owner, offered(source));
  const paths = Array.from({ length: files }, (_, at) => [`${at}.txt`, 'Parsed.']);
  await pushTo(owner, parser.parserId, Object.fromEntries(paths), { repoSlug: 'parsed' });
  return parser;
}

const keyTerms = ({ tenant }) => ({ name: 'Publisher', publicKey: newKey().publicKey, tenants: [tenant] });

export const parserCases = {
  'tenantParsers.list': { input: none },
  // An outsider may submit the same package in its own tenant, so nothing in it names the victim.
  'tenantParsers.submit': { input: () => offered() },
  'tenantParsers.withdraw': { input: idOf(pending) },
  'tenantParsers.files': { input: idOf(used) },
  'parsers.list': { input: none },
  'parsers.get': { input: idOf(pending) },
  'parsers.dryRun': { input: idOf(pending) },
  'parsers.install': { input: () => offered() },
  'parsers.approve': { input: (world) => pending(world).then(({ id, digest }) => ({ id, digest })) },
  'parsers.reject': { input: withReason(pending) },
  'parsers.revoke': { input: withReason(used) },
  'parsers.resume': { input: idOf((world) => used(world, 'export default () => "x".repeat(1e6);', 5)) },
  'parsers.files': { input: idOf(used) },
  'parsers.cleanUp': {
    async input(world) {
      const { id, parserId } = await world.operator.trpc.parsers.revoke.mutate(await withReason(used)(world));
      return { id, action: 'remove', confirm: parserId };
    },
  },
  'publisherKeys.list': { input: none },
  'publisherKeys.trust': { input: keyTerms },
  'publisherKeys.remove': {
    input: idOf((world) => world.operator.trpc.publisherKeys.trust.mutate(keyTerms(world))),
  },
};
