import { join } from 'node:path';
import { codeOf, messageOf } from '@/server/core/errors';
import type { Settings } from '@/server/core/settings';
import { canInstallChroma, installedChromaBuild } from '@/server/indexes/chroma-build';
import { ChromaConnection } from '@/server/indexes/chroma-connection';
import { supervisedChromaUrl } from '@/server/indexes/chroma-process';
import { type Finding, fault, ok, warning } from './finding';

/** Chroma's client does not say why a connection failed. */
const connectionFault = (url: string) =>
  fetch(new URL('/api/v2/heartbeat', url), { signal: AbortSignal.timeout(10_000), redirect: 'manual' }).then(
    (answer) => void answer.body?.cancel(),
    (error) => codeOf(error.cause) ?? messageOf(error.cause ?? error),
  );

async function checkRemote(chromaUrl: string, settings: Settings['chroma']) {
  const { origin } = new URL(chromaUrl);
  const cause = await connectionFault(origin);
  if (cause) {
    const advice = /CERT|SIGNATURE/.test(cause)
      ? "Give Chroma a certificate for that name, or name your authority's in NODE_EXTRA_CA_CERTS."
      : 'Start Chroma, or correct CHROMA_URL. Until then search is by keyword.';
    return fault(`${origin} cannot be reached (${cause}).`, advice);
  }
  const place = `the database ${settings.database} of the tenant ${settings.tenant}`;
  const chroma = new ChromaConnection(origin, settings);
  try {
    if (!(await chroma.hasDatabase()))
      return warning(
        `${origin} answers, but lacks ${place}.`,
        'Check CHROMA_TENANT and CHROMA_DATABASE. The first push makes the database, if the token may.',
      );
    await chroma.probe();
    return ok(`${origin} answers, and has ${place}.`);
  } catch (error) {
    return fault(
      messageOf(error),
      "Check CHROMA_TOKEN, CHROMA_TOKEN_HEADER and CHROMA_TENANT, and Chroma's log.",
    );
  }
}

export async function checkChroma(
  { chromaUrl, chroma, cache, home }: Settings,
  isServing: boolean,
): Promise<Finding[]> {
  if (chromaUrl) return [await checkRemote(chromaUrl, chroma)];
  const build = await installedChromaBuild(cache);
  if (!build) {
    return [
      canInstallChroma(cache)
        ? warning(`No Chroma build in ${cache} runs here yet.`, 'The first start installs one, with npm.')
        : fault('No Chroma build runs on this system.', 'Start a Chroma server and set CHROMA_URL.'),
    ];
  }
  const url = isServing && supervisedChromaUrl(build, join(home, 'index'));
  if (url && (await connectionFault(url)))
    return [
      fault(
        "The server's own Chroma does not answer.",
        'If that lasts, restart the server. Its log has the cause.',
      ),
    ];
  return [ok(`Build ${build.version} ${url ? 'answers' : 'loads'}.`)];
}
