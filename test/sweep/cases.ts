import { password } from '@/test/support/caller';
import { unique } from '@/test/support/server';
import { alertCases, backupCases, embeddingCases } from './operator-cases';
import { parserCases } from './parser-cases';
import { remoteCases } from './remote-cases';

const none = () => ({});
const question = () => ({ query: 'What is the harbour code?' });
const inRepo = ({ repo, chunk }) => ({ repo, scope: chunk.scope });
const codeIn = ({ url }) => new URL(url).hash.slice(1);

const newToken = async ({ server, tenant }) => ({ id: (await server.agent(tenant)).tokenId });
const newMember = async ({ server, tenant }) => ({
  id: (await server.person({ tenant, role: 'reader' })).id,
});
const newTenant = async ({ server }) => ({ tenant: (await server.tenant({ label: 'check' })).slug });
const ownToken = async ({ admin, tenant }) => ({
  id: (await admin.trpc.account.createToken.mutate({ tenant, scopes: ['kb:read'] })).id,
});
const turn = { prompt: 'Prompt.', thought: 'Thought.', response: 'Response.' };
const newMemory = ({ owner }) =>
  owner.trpc.memories.add.mutate({ ...turn, sessionId: unique('session'), visibility: 'team' });
const invitation = ({ owner, tenant }) =>
  owner.trpc.members.invite.mutate({ tenant, label: 'guest', role: 'reader' });
const after = (first, undo) => async (world) => {
  const input = await first(world);
  await undo(world.operator.trpc, input);
  return input;
};

/**
 * For each operation, an input that aims at the victim and that works for its rightful caller.
 * `as` names that caller where the permission alone does not. `tenant` is filled in by the sweep.
 */
export const cases = {
  ingest: { input: ({ repo }) => ({ repoSlug: repo, files: [{ sourcePath: 'new.md', content: 'New.' }] }) },
  sync: { input: ({ repo }) => ({ repoSlug: repo, files: [], dryRun: true }) },
  ...remoteCases,
  search: { input: question },
  'repos.list': { input: none },
  'repos.files': { input: inRepo },
  'repos.folder': { input: (world) => ({ ...inRepo(world), path: 'docs' }) },
  'repos.file': { input: (world) => ({ ...inRepo(world), path: world.path }) },
  'repos.remove': {
    async input({ owner }) {
      await owner.push({ 'a.md': 'Doomed.' }, { repoSlug: 'doomed' });
      return { repo: 'doomed', confirm: 'doomed' };
    },
  },
  'documents.query': { input: question },
  'documents.ask': { input: question },
  'documents.list': { input: none },
  'documents.get': { input: ({ chunk }) => ({ id: chunk.id }) },
  'documents.classHierarchy': { input: () => ({ root: 'Base' }) },
  'pushes.list': { input: none },
  'pushes.get': { input: ({ pushId }) => ({ id: pushId }) },
  'indexing.status': { input: ({ repo }) => ({ repo }) },
  'indexing.check': { input: none },
  'indexing.rebuild': { input: none },
  ingestionProgress: { input: none },

  'memories.add': { input: ({ sessionId }) => ({ ...turn, sessionId, visibility: 'team' }) },
  'memories.ofSession': { input: ({ sessionId, memoryScope }) => ({ sessionId, scope: memoryScope }) },
  'memories.search': { input: ({ sessionId }) => ({ ...question(), sessionId }) },
  'memories.sessions': { input: none },
  'memories.purgeSession': {
    input: async (world) => ({ sessionId: (await newMemory(world)).sessionId, scope: world.memoryScope }),
  },
  'memories.remove': { input: async (world) => ({ id: (await newMemory(world)).id }) },
  'summaries.save': {
    input: async (world) => ({
      sessionId: (await newMemory(world)).sessionId,
      title: 'Title',
      summary: 'Summary.',
      visibility: 'team',
    }),
  },
  'summaries.list': { input: none },
  'summaries.search': { input: question },

  me: { input: none },
  'account.changePassword': { input: () => ({ current: password, password }) },
  'account.sessions': { input: none },
  'account.endSession': {
    async input({ server, admin }) {
      const { items } = await (await server.nobody.signIn(admin.email)).trpc.account.sessions.query();
      return { id: items.find(({ current }) => current).id };
    },
  },
  'account.tokens': { input: none },
  'account.createToken': { input: ({ tenant }) => ({ tenant, scopes: ['kb:read'] }) },
  'account.createDeploymentToken': { input: none, as: 'operator' },
  'account.rotateToken': { input: ownToken },
  'account.revokeToken': { input: ownToken },

  signInMethods: { input: none },
  // A link's code is its credential, so those who are turned away send a wrong one.
  'links.inspect': { input: async (world) => ({ code: codeIn(await invitation(world)) }), secret: 'code' },
  'links.signUp': {
    input: async (world) => ({
      code: codeIn(await invitation(world)),
      name: 'Guest',
      email: `${unique('guest')}@example.test`,
      password,
    }),
    secret: 'code',
  },
  'links.accept': {
    input: async ({ operator }) => ({
      code: codeIn(await operator.trpc.users.invite.mutate({ label: 'x', deploymentRole: 'auditor' })),
    }),
    secret: 'code',
    as: 'auditor',
  },
  'links.resetPassword': {
    input: async (world) => ({
      code: codeIn(await world.operator.trpc.users.resetLink.mutate(await newMember(world))),
      password,
    }),
    secret: 'code',
  },

  'tenants.list': { input: none },
  'tenants.create': { input: () => ({ slug: unique('new'), name: 'New' }) },
  'tenants.update': { input: ({ tenant }) => ({ tenant, name: 'Renamed' }) },
  'tenants.suspend': { input: newTenant },
  'tenants.resume': { input: after(newTenant, (api, input) => api.tenants.suspend.mutate(input)) },
  'tenants.remove': {
    input: (world) => newTenant(world).then(({ tenant }) => ({ tenant, confirm: tenant })),
  },
  'tenants.erase': { input: (world) => newTenant(world).then(({ tenant }) => ({ tenant, confirm: tenant })) },
  'tenants.cancelErasure': {
    input: after(newTenant, (api, { tenant }) => api.tenants.erase.mutate({ tenant, confirm: tenant })),
  },
  'tenants.get': { input: none },
  'tenants.usage': { input: none },
  'tenants.activity': { input: none },

  'tokens.list': { input: none },
  'tokens.create': { input: () => ({ identity: 'new', scopes: ['kb:read'] }) },
  'tokens.rotate': { input: newToken },
  'tokens.revoke': { input: newToken },

  'members.list': { input: none },
  'members.join': { input: () => ({ role: 'reader' }), as: 'joiner' },
  'members.setRole': { input: async (world) => ({ ...(await newMember(world)), role: 'writer' }) },
  'members.remove': { input: newMember },
  'members.privateContent': { input: ({ owner }) => ({ id: owner.identity.id }) },
  'members.invitations': { input: none },
  'members.invite': { input: () => ({ label: 'guest', role: 'admin' }) },
  'members.withdrawInvitation': { input: async (world) => ({ id: (await invitation(world)).id }) },

  'agents.list': { input: none },
  'agents.remove': {
    input: async ({ server, tenant }) => ({
      id: (await server.agent(tenant)).identity.id,
      privateContent: 'purge',
    }),
  },

  'users.list': { input: none },
  'users.setRole': { input: async (world) => ({ ...(await newMember(world)), deploymentRole: 'auditor' }) },
  'users.disable': { input: newMember },
  'users.enable': { input: after(newMember, (api, input) => api.users.disable.mutate(input)) },
  'users.signOut': { input: newMember },
  'users.resetLink': { input: ({ reader }) => ({ id: reader.id }) },
  'users.invitations': { input: none },
  'users.invite': { input: () => ({ label: 'guest', deploymentRole: 'operator' }) },
  'users.withdrawInvitation': {
    input: async ({ operator }) => ({
      id: (await operator.trpc.users.invite.mutate({ label: 'x', deploymentRole: 'auditor' })).id,
    }),
  },
  'users.tokens': { input: none },
  'users.revokeToken': {
    input: async ({ operator }) => ({
      id: (await operator.trpc.account.createDeploymentToken.mutate({})).id,
    }),
  },

  'spoofs.list': { input: none },
  'spoofs.export': { input: none },
  'spoofs.get': { input: ({ spoofId }) => ({ id: spoofId }) },
  'spoofs.review': { input: ({ spoofId }) => ({ ids: [spoofId], note: 'Seen.' }) },
  'tenantSpoofs.list': { input: ({ owner, tenant }) => ({ credentialId: owner.tokenId, tenantId: tenant }) },
  'tenantSpoofs.export': { input: ({ tenant }) => ({ tenantId: tenant }) },
  'tenantSpoofs.get': { input: ({ spoofId }) => ({ id: spoofId }) },
  'audit.list': { input: none },
  'audit.export': { input: none },
  'audit.heads': { input: none },
  'audit.verify': { input: none },
  'tenantAudit.list': { input: ({ tenant }) => ({ chain: tenant }) },
  'tenantAudit.export': { input: ({ tenant }) => ({ chain: tenant }) },
  'tenantAudit.heads': { input: none },
  'tenantAudit.verify': { input: async ({ operator }) => operator.trpc.audit.heads.query() },

  ...backupCases,
  ...alertCases,
  ...embeddingCases,
  ...parserCases,

  'deployment.overview': { input: none },
  'deployment.activity': { input: none },
  'deployment.checkIsolation': { input: none },
  'deployment.addSamples': { input: none },
  'deployment.removeSamples': { input: none },
  health: { input: none },
};
