import { beforeAll } from 'vitest';
import { TOKEN_SCOPES } from '@/server/core/access';
import { expectCause, fuzzedServer } from '@/test/fuzz/harness';

export const world = fuzzedServer();
export const EARLIER = { 'earlier.md': 'Stored before.\n' };
export let acme;
beforeAll(async () => {
  await world.server.tenant({ slug: 'acme' });
  await world.server.tenant({ slug: 'spare' });
  acme = await world.server.agent('acme', { scopes: TOKEN_SCOPES });
  await acme.push(EARLIER, { repoSlug: 'earlier' });
});

export const toolCall = (name) => (input) => ({
  jsonrpc: '2.0',
  id: 1,
  method: 'tools/call',
  params: { name, arguments: input },
});

export function outcomeOfPush(report) {
  for (const { message } of report?.errors ?? []) expectCause(message);
  return report?.errors ? (report.errors[0]?.code ?? 'stored') : 'refused';
}
