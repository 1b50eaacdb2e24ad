import { chunk, memoize } from 'es-toolkit';
import { InferenceSession, Tensor } from 'onnxruntime-node';
import type { Embedding } from '@/server/core/chunk';
import { loadTokenizer } from './tokenizer';

export interface EmbedTask {
  folder: string;
  weightsFile: string;
  windowTokens: number;
  text: string;
}

// One thread a session: short texts run faster side by side than split across cores.
const loadSession = memoize((weightsFile: string) =>
  InferenceSession.create(weightsFile, { intraOpNumThreads: 1, interOpNumThreads: 1 }),
);

/** One text a run: there is no padding to pay for, and int8 scales do not depend on other texts. */
async function embedTokens(session: InferenceSession, ids: number[]): Promise<Float32Array> {
  const tensor = (values: BigInt64Array) => new Tensor('int64', values, [1, ids.length]);
  const { last_hidden_state: states } = await session.run({
    input_ids: tensor(BigInt64Array.from(ids, BigInt)),
    attention_mask: tensor(new BigInt64Array(ids.length).fill(1n)),
    token_type_ids: tensor(new BigInt64Array(ids.length)),
  });
  if (!(states?.data instanceof Float32Array)) throw new Error('The model gives no last_hidden_state.');
  // Mean pooling, then unit length; the division by the token count cancels out.
  const { data } = states;
  const width = data.length / ids.length;
  const sums = new Float32Array(width);
  for (let row = 0; row < data.length; row += width) {
    for (let at = 0; at < width; at++) sums[at] = (sums[at] ?? 0) + (data[row + at] ?? 0);
  }
  const length = Math.hypot(...sums);
  return sums.map((sum) => sum / length);
}

export default async function embed({
  folder,
  weightsFile,
  windowTokens,
  text,
}: EmbedTask): Promise<Embedding> {
  const session = await loadSession(weightsFile);
  const { ids } = loadTokenizer(folder).encode(text);
  const words = ids.slice(1, -1);
  // Windows of equal size, so that the last is not a scrap.
  const size = Math.ceil(words.length / Math.ceil(words.length / (windowTokens - 2)));
  const embedding: Embedding = [];
  for (const window of words.length > 0 ? chunk(words, size) : [[]])
    embedding.push(await embedTokens(session, [...ids.slice(0, 1), ...window, ...ids.slice(-1)]));
  return embedding;
}
