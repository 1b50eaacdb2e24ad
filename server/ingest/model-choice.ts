import { messageOf, StartupError } from '@/server/core/errors';
import type { DeploymentGrant } from '@/server/core/grant';
import { sha256 } from '@/server/core/ids';
import type { Sealer } from '@/server/core/sealed';
import type { Settings } from '@/server/core/settings';
import { DEFAULT_MODEL } from '@/server/embedding/model-files';
import type { Store } from '@/server/store/store';

export type ModelSettings = Settings['embedder'];
export type ModelRequest = Pick<ModelSettings, 'provider'> &
  Partial<Pick<ModelSettings, 'model' | 'url' | 'key'>>;

/** Without the key, or any of the URL but its host. */
export const describeModel = ({ provider, model = DEFAULT_MODEL, url }: ModelRequest) => ({
  provider,
  model,
  host: url ? new URL(url).host : null,
});

/** Keeps an operator's choice of model. It outranks the settings until someone changes those. */
export function modelChoiceKeeper(store: Store, settings: Settings, sealer: Sealer, system: DeploymentGrant) {
  const { provider, model, url } = settings.embedder;
  const settingsDigest = sha256(JSON.stringify([provider, model, url]));
  // The settings' key and URL are for the settings' provider, so none of them carries over.
  const completed = ({ provider, model, url, key }: ModelRequest): ModelSettings => ({
    ...settings.embedder,
    provider,
    model,
    url,
    key,
  });

  async function read(
    id: 'active' | 'next',
    say = (_line: string) => {},
  ): Promise<ModelSettings | undefined> {
    const choice = await store.modelChoices(system).get(id);
    if (choice?.settingsDigest !== settingsDigest) return undefined;
    return sealer.open<ModelRequest>(choice.sealed).then(completed, async (error) => {
      // With another model than theirs, this replica would undo the others' indexing.
      if (id === 'active' && (await store.locks.replicas()) > 1)
        throw new StartupError(
          'Bad setting BULKHEAD_SECRET: it does not open the choice of embedding model that the other replicas use.',
        );
      say(`The embedding model that an operator chose is not used. ${messageOf(error)}`);
      return undefined;
    });
  }

  const active = async (say?: (line: string) => void) => (await read('active', say)) ?? settings.embedder;

  return {
    completed,
    read,
    active,
    /** What this process embeds with. */
    inUse: settings.embedder,
    system: store.modelChoices(system),

    saveNext: async (grant: DeploymentGrant, request: ModelRequest) =>
      store
        .modelChoices(grant)
        .setNext({ sealed: await sealer.seal(request), settingsDigest }, describeModel(request)),
  };
}

export type ModelChoices = ReturnType<typeof modelChoiceKeeper>;
