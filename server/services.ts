import { join } from 'node:path';
import { createAuthenticator } from '@/server/auth/authenticate';
import { backgroundGrant, createGrants } from '@/server/auth/grants';
import { serverSecret } from '@/server/auth/secrets';
import { sessionCookies } from '@/server/auth/session-cookie';
import { nextAuthOptions, passwordGuard } from '@/server/auth/sign-in';
import type { DeploymentGrant } from '@/server/core/grant';
import type { Settings } from '@/server/core/settings';
import { type ModelReporter, startLocalEmbedder } from '@/server/embedding/local';
import { remoteEmbedder } from '@/server/embedding/remote';
import { findChromaBuild } from '@/server/indexes/chroma-build';
import { ChromaProcess } from '@/server/indexes/chroma-process';
import { KeywordIndex } from '@/server/indexes/keyword-index';
import { VectorIndex } from '@/server/indexes/vector-index';
import { Indexer } from '@/server/ingest/indexer';
import { createIngest } from '@/server/ingest/ingest';
import { createSearch } from '@/server/search/search';
import { openStore } from '@/server/store/store';

/** Registers how to stop a part. Parts are stopped in the reverse order of their start. */
export type OnStop = (stop: () => unknown) => void;

async function startChroma({ cache, home }: Settings, reporter: ModelReporter, onStop: OnStop) {
  const chroma = await ChromaProcess.start(await findChromaBuild(cache, reporter.say), join(home, 'index'));
  onStop(() => chroma.stop());
  return chroma;
}

/** Starts every part behind the doors, and wires them together. */
export async function startServices(settings: Settings, reporter: ModelReporter, onStop: OnStop) {
  const store = openStore(settings.databaseFile);
  onStop(() => store.close());
  await store.failInterruptedPushes();

  const { provider } = settings.embedder;
  const embedder =
    provider === 'local'
      ? await startLocalEmbedder(settings, reporter)
      : remoteEmbedder(provider, settings.embedder);
  onStop(() => embedder.close());

  const ownChroma = settings.chromaUrl ? undefined : await startChroma(settings, reporter, onStop);
  const vectors = new VectorIndex(ownChroma?.url ?? settings.chromaUrl ?? '', settings.layout, () =>
    ownChroma?.removeOrphans(),
  );
  const keywords = new KeywordIndex(join(settings.home, 'index/keyword'), store.history);
  onStop(() => keywords.close());

  const indexer = new Indexer({ store, embedder, vectors, keywords, backgroundGrant });
  const survey = () => void indexer.survey();
  if (ownChroma) ownChroma.onRestart = survey;
  const ingest = createIngest({ store, embedder, keywords, indexer });
  onStop(() => ingest.close());
  onStop(() => indexer.stop());
  await indexer.survey();

  const cookies = sessionCookies(settings.url, serverSecret(settings));
  const checkPassword = passwordGuard();
  return {
    settings,
    store,
    embedder,
    vectors,
    indexer,
    push: ingest.push,
    removeRepo: ingest.removeRepo,
    async removeThrowAway(grant: DeploymentGrant, tenantId: string) {
      const registry = store.registry(grant);
      await registry.requireThrowAway(tenantId);
      await indexer.forget(tenantId, () => registry.purge(tenantId));
    },
    search: createSearch({ store, embedder, vectors, keywords, onVectorsLost: survey }),
    authenticator: createAuthenticator(store, cookies, settings),
    grants: createGrants(store.credentials, settings),
    checkPassword,
    signInOptions: nextAuthOptions(store, cookies, checkPassword, settings),
  };
}

export type Services = Awaited<ReturnType<typeof startServices>>;
