import { join } from 'node:path';
import { isEqual } from 'es-toolkit';
import { indexLost } from '@/server/alerts/watch';
import { createWebhooks } from '@/server/alerts/webhooks';
import { createAuthenticator } from '@/server/auth/authenticate';
import { backgroundGrant, createGrants, systemGrant } from '@/server/auth/grants';
import { serverSecret } from '@/server/auth/secrets';
import { sessionCookies } from '@/server/auth/session-cookie';
import { nextAuthOptions, passwordGuard } from '@/server/auth/sign-in';
import { Throttle } from '@/server/auth/throttle';
import { createBackups } from '@/server/backup/backups';
import { rollForward } from '@/server/backup/roll-forward';
import { journalPlaces } from '@/server/backup/shipping';
import type { Vault } from '@/server/backup/vault';
import { allEnded } from '@/server/core/all-ended';
import type { GrantedScope } from '@/server/core/grant';
import { log } from '@/server/core/log';
import { sealer } from '@/server/core/sealed';
import type { Settings } from '@/server/core/settings';
import { DAY_MS } from '@/server/core/time';
import { chatModel } from '@/server/embedding/chat';
import type { ModelReporter } from '@/server/embedding/local';
import { SwitchableEmbedder, startEmbedder } from '@/server/embedding/switchable';
import { findChromaBuild } from '@/server/indexes/chroma-build';
import { ChromaProcess } from '@/server/indexes/chroma-process';
import { KeywordIndex } from '@/server/indexes/keyword-index';
import { VectorIndex } from '@/server/indexes/vector-index';
import { Indexer } from '@/server/ingest/indexer';
import { createIngest } from '@/server/ingest/ingest';
import { createModelChange } from '@/server/ingest/model-change';
import { type ModelChoices, modelChoiceKeeper } from '@/server/ingest/model-choice';
import { createMemory } from '@/server/memory/memory';
import { installFromFolder } from '@/server/parsers/install-folder';
import { createParsers } from '@/server/parsers/parsers';
import { createPuller } from '@/server/pull/puller';
import { createSearch } from '@/server/search/search';
import { openStore, type Store } from '@/server/store/store';
import { joinDeployment, START_LOCK } from './membership';

/** Registers how to stop a part. Parts are stopped in the reverse order of their start. */
export type OnStop = (stop: () => unknown) => void;

async function startChroma({ cache, home }: Settings, reporter: ModelReporter, onStop: OnStop) {
  const chroma = await ChromaProcess.start(await findChromaBuild(cache, reporter.say), join(home, 'index'));
  onStop(() => chroma.stop());
  return chroma;
}

async function startSwitchable(settings: Settings, reporter: ModelReporter, onStop: OnStop) {
  const embedder = new SwitchableEmbedder(await startEmbedder(settings, reporter));
  onStop(() => embedder.close());
  return embedder;
}

async function startIndexes(
  settings: Settings,
  choices: ModelChoices,
  store: Store,
  reporter: ModelReporter,
  onStop: OnStop,
) {
  const [embedder, ownChroma] = await allEnded([
    startSwitchable({ ...settings, embedder: choices.inUse }, reporter, onStop),
    settings.chromaUrl ? undefined : startChroma(settings, reporter, onStop),
  ]);
  const vectors = new VectorIndex(
    ownChroma?.url ?? settings.chromaUrl ?? '',
    settings,
    () => ownChroma?.removeOrphans(),
    (error) => ownChroma?.noteFailedWrite(error),
  );
  const keywords = new KeywordIndex(join(settings.home, 'index/keyword'), store.history);
  onStop(() => keywords.close());

  function onIndexLost(scope: GrantedScope) {
    store
      .alerts(systemGrant('loss.detect'))
      .raise(indexLost(scope))
      .catch((err) => log.error({ err }, 'An alert could not be raised'));
  }
  const isModelCurrent = async () => !store.locks.isShared || isEqual(await choices.active(), choices.inUse);
  const indexer = new Indexer({
    store,
    embedder,
    vectors,
    keywords,
    backgroundGrant,
    onIndexLost,
    isModelCurrent,
  });
  onStop(() => indexer.stop());
  const onVectorsLost = () => void indexer.survey();
  if (ownChroma) ownChroma.onRestart = onVectorsLost;
  await indexer.survey();

  async function wipeChroma() {
    await ownChroma?.wipe(() => store.requeueAllScopes().then(() => vectors.forgetCollections()));
    return ownChroma !== undefined;
  }
  return { embedder, vectors, keywords, indexer, onVectorsLost, wipeChroma };
}

/** Starts every part behind the doors, and wires them together. */
export async function startParts(settings: Settings, vault: Vault, reporter: ModelReporter, onStop: OnStop) {
  const store = await openStore(settings, journalPlaces(vault));
  onStop(() => store.close());
  await joinDeployment(store, settings);
  await store.locks.take(START_LOCK, () =>
    rollForward(store, vault, systemGrant('journal.replay'), reporter.say),
  );
  await store.failInterruptedPushes();

  const secret = serverSecret(settings);
  const choices = modelChoiceKeeper(store, settings, sealer(secret), systemGrant('model.switch'));
  choices.inUse = await choices.active(reporter.say);
  const indexes = { store, ...(await startIndexes(settings, choices, store, reporter, onStop)) };
  const modelChange = createModelChange({ ...indexes, settings, choices, backgroundGrant });
  onStop(() => modelChange.stop());
  await modelChange.follow();
  const parsers = createParsers(store, systemGrant('parser.pause'));
  onStop(() => parsers.close());
  await store.locks.take(START_LOCK, () =>
    installFromFolder(store.parsers(systemGrant('parser.install')), settings.parsersFolder, reporter.say),
  );
  const ingest = createIngest({ ...indexes, parsers });
  onStop(() => ingest.close());
  const search = createSearch(indexes);
  const backups = createBackups({ ...indexes, settings, vault, backgroundGrant, systemGrant });

  const cookies = sessionCookies(settings.url, secret);
  const checkPassword = passwordGuard(store);
  return {
    ...indexes,
    settings,
    vault,
    push: ingest.push,
    planSync: ingest.planSync,
    removeRepo: ingest.removeRepo,
    modelChange,
    puller: createPuller({ settings, store, sealer: sealer(secret), backgroundGrant }),
    search,
    dryRunParser: parsers.dryRun,
    memory: createMemory({ ...indexes, search }),
    chat: settings.chat && chatModel(settings.chat),
    backups,
    webhooks: createWebhooks(store, sealer(secret), settings.url),
    authenticator: createAuthenticator(store, cookies, settings),
    grants: createGrants(store, settings),
    rebuilds: new Throttle(store, DAY_MS / 1000, 'index rebuilds a day'),
    checkPassword,
    signInOptions: { ...nextAuthOptions(store, cookies, checkPassword, settings), jwt: cookies.jwt },
  };
}

export type Parts = Awaited<ReturnType<typeof startParts>>;
