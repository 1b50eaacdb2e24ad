import { isExternal, startEngines } from './engines';
import { TestServer } from './server';

/** One start fetches the model and Chroma, so that tests running side by side do not each do so. */
export default async function warmCache() {
  const stopEngines = isExternal ? await startEngines() : undefined;
  const server = await TestServer.start();
  const { details } = await server.operator.trpc.health.query();
  await server.dispose();
  if (details.length > 0) throw new Error(`The tests need the real model and Chroma:\n${server.output}`);
  return stopEngines;
}
