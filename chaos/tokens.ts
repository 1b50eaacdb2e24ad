// Operations on tokens, each with the checks of its answer.
import { Register } from './register';

export async function issueToken({ client, operator }, as, tenant) {
  const input = { tenant: tenant.slug, identity: 'visitor', scopes: ['kb:read'] };
  const answer = await client.call(as, operator, 'tokens.create', input);
  if (!answer) return undefined;
  const { id, token } = answer.value;
  const visitor = {
    id,
    token,
    tenant,
    label: `${tenant.slug}/${id}`,
    reads: [],
    register: new Register(true),
  };
  tenant.visitors.push(visitor);
  return visitor;
}

export async function revokeToken({ client, operator }, as, { id, tenant, register }) {
  const write = register.begin(false);
  write.end((await client.call(as, operator, 'tokens.revoke', { tenant: tenant.slug, id })) !== undefined);
}

export async function tryToken({ client, verdict }, as, visitor, oracle = 'durability') {
  const answer = await client.call({ ...as, mayBeRefused: 'unauthorized' }, visitor, 'repos.list');
  if (!answer) return undefined;
  const works = !answer.refusal;
  verdict.check(
    oracle,
    visitor.register.possible(answer).includes(works),
    () => `${visitor.label} ${works ? 'works though it is revoked' : 'is refused'} (${answer.where})`,
  );
  return answer;
}
