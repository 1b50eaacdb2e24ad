import { range } from 'es-toolkit';
import { SHARED_TENANT } from '@/server/core/access';
import { markOf } from './content';
import { push } from './files';
import { remember } from './memories';
import { Register } from './register';

const SCOPES = ['kb:read', 'kb:write', 'memory:read', 'memory:write'];

/** Every scope uses the same paths. */
const filesOf = (slug, owner, count) =>
  range(count).map((at) => ({
    mark: markOf(slug, owner),
    path: `docs/page-${at}.md`,
    visibility: owner === 'team' ? 'team' : 'private',
    register: new Register([]),
  }));

async function addAgent(run, as, tenant, name) {
  const { slug } = tenant;
  const input = { tenant: slug, identity: name, scopes: SCOPES };
  const { token } = (await run.client.call(as, run.operator, 'tokens.create', input)).value;
  const reads = [markOf(slug, 'team'), markOf(slug, name), markOf(SHARED_TENANT, 'team')];
  return { tenant, name, token, reads, label: markOf(slug, name) };
}

async function fill(run, as, agent, files) {
  await push(run, as, agent, { replaced: files });
  const { items } = (await run.client.call(as, agent, 'repos.list')).value;
  const { scope } = items.find(
    ({ tenantId, visibility }) => tenantId === agent.tenant.slug && visibility === files[0].visibility,
  );
  for (const file of files) file.scope = scope;
  return files;
}

export async function addSharedFiles(run, as) {
  const librarian = await addAgent(run, as, { slug: SHARED_TENANT }, 'librarian');
  return fill(run, as, librarian, filesOf(SHARED_TENANT, 'team', 1));
}

/** Two agents, who share the team's files and memories and have private ones of both. */
export async function addTenant(run, as, slug, sharedFiles) {
  await run.client.call(as, run.operator, 'tenants.create', { slug, name: slug });
  const tenant = { slug, sessions: [], visitors: [] };
  tenant.agents = [await addAgent(run, as, tenant, 'first'), await addAgent(run, as, tenant, 'second')];
  tenant.files = await fill(run, as, tenant.agents[0], filesOf(slug, 'team', 4));
  await remember(run, as, tenant.agents[0], 'team');
  for (const agent of tenant.agents) {
    agent.files = await fill(run, as, agent, filesOf(slug, agent.name, 2));
    agent.visibleFiles = [...tenant.files, ...agent.files, ...sharedFiles];
    await remember(run, as, agent, 'private');
  }
  return tenant;
}
