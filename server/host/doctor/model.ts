import { messageOf } from '@/server/core/errors';
import type { Settings } from '@/server/core/settings';
import { needsDownload } from '@/server/embedding/model-files';
import { SwitchableEmbedder, startEmbedder } from '@/server/embedding/switchable';
import { describeModel } from '@/server/ingest/model-choice';
import { type Finding, fault, ok, warning } from './finding';

/** Embeds one short text with the model that the server would use. */
export async function checkModel(all: Settings, chosen = all.embedder): Promise<Finding[]> {
  const settings = { ...all, embedder: chosen };
  const { provider, model, host } = describeModel(chosen);
  const name = `${model}${host ? ` at ${host}` : ''}`;
  if (provider === 'local' && (await needsDownload(settings))) {
    const from = new URL(chosen.hubUrl).host;
    return [
      warning(
        `${model} is not in ${all.cache}.`,
        `The server fetches it from ${from}. Until then search is by keyword.`,
      ),
    ];
  }
  let said: string | undefined;
  const say = (line: string) => {
    said = line;
  };
  const embedder = new SwitchableEmbedder(await startEmbedder(settings, { progress() {}, say }));
  try {
    return [ok(`${name} gives vectors of ${(await embedder.embedQuery('A test.')).length} dimensions.`)];
  } catch (error) {
    const advice =
      provider === 'local'
        ? "Set BULKHEAD_EMBED_MODEL to a model's folder, or unset it."
        : 'Check that the service runs, and BULKHEAD_EMBED_URL, BULKHEAD_EMBED_KEY and BULKHEAD_EMBED_MODEL.';
    const isChosen = chosen !== all.embedder;
    return [
      fault(
        `${name}: ${said ?? messageOf(error)}`,
        isChosen ? 'An operator chose this model. Mend it, or run: bulkhead model change' : advice,
      ),
    ];
  } finally {
    await embedder.close();
  }
}
