import { createHash } from 'node:crypto';
import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { randomId, sha256 } from '@/server/core/ids';
import type { Settings } from '@/server/core/settings';

export const DEFAULT_MODEL = 'Xenova/all-MiniLM-L6-v2';

/** Pinned by digest, so that a changed upstream file is never run. */
const DEFAULT_FILES = [
  {
    name: 'tokenizer_config.json',
    bytes: 366,
    digest: '9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3',
  },
  {
    name: 'tokenizer.json',
    bytes: 711_661,
    digest: 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
  },
  {
    name: 'onnx/model_quantized.onnx',
    bytes: 22_972_370,
    digest: 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
  },
];
const WEIGHTS_NAMES = ['onnx/model_quantized.onnx', 'onnx/model.onnx', 'model_quantized.onnx', 'model.onnx'];
const STALL_MS = 20_000;

export type DownloadProgress = (doneBytes: number, totalBytes: number) => void;

export interface ModelFiles {
  folder: string;
  weightsFile: string;
  /** Follows the weights, not the folder's name. */
  id: string;
}

async function download(url: string, target: string, digest: string, onBytes: (bytes: number) => void) {
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error(`no data for ${STALL_MS / 1000} s`)), STALL_MS);
  const partial = `${target}.${randomId('part')}`;
  try {
    const response = await fetch(url, { signal: stalled.signal });
    if (!response.ok || !response.body) throw new Error(`${new URL(url).host} answered ${response.status}`);
    await mkdir(dirname(target), { recursive: true });
    const hash = createHash('sha256');
    async function* counted(body: AsyncIterable<Uint8Array>) {
      for await (const bytes of body) {
        timer.refresh();
        hash.update(bytes);
        onBytes(bytes.length);
        yield bytes;
      }
    }
    await pipeline(counted(response.body), createWriteStream(partial));
    if (hash.digest('hex') !== digest) throw new Error('the download does not have the pinned SHA-256');
    await rename(partial, target);
  } finally {
    clearTimeout(timer);
    await rm(partial, { force: true });
  }
}

const defaultFolder = (cache: string) => join(cache, 'models', DEFAULT_MODEL);

async function missingFrom(folder: string) {
  const missing = [];
  for (const file of DEFAULT_FILES) {
    const cached = await readFile(join(folder, file.name)).catch(() => '');
    if (sha256(cached) !== file.digest) missing.push(file);
  }
  return missing;
}

export const needsDownload = async ({ cache, embedder: { model = DEFAULT_MODEL } }: Settings) =>
  model === DEFAULT_MODEL && (await missingFrom(defaultFolder(cache))).length > 0;

async function fetchDefaultModel({ cache, embedder }: Settings, onProgress: DownloadProgress) {
  const folder = defaultFolder(cache);
  const missing = await missingFrom(folder);
  const total = missing.reduce((sum, { bytes }) => sum + bytes, 0);
  let done = 0;
  for (const { name, digest } of missing) {
    const url = `${embedder.hubUrl.replace(/\/$/, '')}/${DEFAULT_MODEL}/resolve/main/${name}`;
    await download(url, join(folder, name), digest, (bytes) => {
      done += bytes;
      onProgress(done, total);
    });
  }
  return folder;
}

/** The folder that the settings name, or else the default model from the cache or from Hugging Face. */
export async function findModel(settings: Settings, onProgress: DownloadProgress): Promise<ModelFiles> {
  const { model = DEFAULT_MODEL } = settings.embedder;
  const folder = model === DEFAULT_MODEL ? await fetchDefaultModel(settings, onProgress) : resolve(model);
  const weightsFile = WEIGHTS_NAMES.map((name) => join(folder, name)).find((file) => existsSync(file));
  if (!weightsFile)
    throw new Error(`${folder} is not a folder with onnx/model.onnx or onnx/model_quantized.onnx`);
  return { folder, weightsFile, id: `local:${sha256(await readFile(weightsFile))}` };
}
