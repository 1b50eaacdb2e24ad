import { TOKEN_SCOPES } from '@/server/core/access';
import { record } from '@/test/support/lifecycle';

/** Stands in the victim's text, paths, repo names and claims. */
export const MARKER = 'heron71';

/** A victim tenant with one of everything, and callers who must not get at it. */
export async function buildWorld(server) {
  const tenant = (await server.tenant()).slug;
  const owner = await server.agent(tenant, { scopes: TOKEN_SCOPES });
  const repo = `${MARKER}-repo`;
  const path = `docs/${MARKER}.md`;
  const classRecord = record(tenant, {
    repoSlug: repo,
    content: MARKER,
    className: `${MARKER}Child`,
    extends: 'Base',
  });
  const { pushId } = await owner.push(
    { [path]: `The harbour code is ${MARKER}.\n` },
    { repoSlug: repo, originAgentIdentity: MARKER },
  );
  await owner.trpc.ingest.mutate({ repoSlug: repo, files: [classRecord] });
  const [chunk] = await owner.search('harbour code', { mode: 'keyword' });

  const sessionId = 'harbour-session';
  const remembered = { prompt: 'What is the harbour code?', thought: MARKER, response: MARKER, sessionId };
  for (const visibility of ['private', 'team']) {
    await owner.trpc.memories.add.mutate({ ...remembered, visibility });
    await owner.trpc.summaries.save.mutate({
      sessionId,
      visibility,
      title: MARKER,
      summary: 'The harbour code.',
    });
  }
  const memoryScope = (await owner.trpc.memories.sessions.query({})).owners.find(
    ({ visibility }) => visibility === 'team',
  ).scope;

  const other = (await server.tenant()).slug;
  const otherAgent = await server.agent(other, { scopes: TOKEN_SCOPES });
  await otherAgent.push({ 'own.md': 'The harbour code is posted at the gate.\n' });
  const revoked = await server.agent(tenant, { scopes: TOKEN_SCOPES });
  await server.operator.trpc.tokens.revoke.mutate({ tenant, id: revoked.tokenId });

  const tokensWithout = new Map();
  for (const without of [...TOKEN_SCOPES.map((scope) => [scope]), ['kb:read', 'kb:write']]) {
    tokensWithout.set(
      without.join(),
      await server.agent(tenant, { scopes: TOKEN_SCOPES.filter((scope) => !without.includes(scope)) }),
    );
  }

  return {
    server,
    tenant,
    owner,
    repo,
    path,
    pushId,
    chunk,
    sessionId,
    memoryScope,
    spoofId: (await owner.trpc.tenantSpoofs.list.query({ tenant })).items[0].id,
    admin: await server.person({ tenant, role: 'admin', name: `${MARKER} admin` }),
    reader: await server.person({ tenant, role: 'reader' }),
    operator: await server.person({ deploymentRole: 'operator' }),
    /** An operator who may join the victim, so that the one above stays outside. */
    joiner: await server.person({ deploymentRole: 'operator' }),
    auditor: await server.person({ deploymentRole: 'auditor' }),
    other,
    otherAgent,
    otherAdmin: await server.person({ tenant: other, role: 'admin' }),
    revoked,
    tokensWithout,
  };
}
