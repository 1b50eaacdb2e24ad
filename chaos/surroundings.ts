import { randomBytes } from 'node:crypto';
import { readSettings } from '@/server/core/settings';
import { startMockEmbedder } from '@/test/support/embedder';
import { startSeaweed } from '@/test/support/seaweed';
import { startLink } from './link';

/** Narrow vectors keep 300 collections cheap. */
const VECTOR_WIDTH = 32;

export const { cache } = readSettings({ BULKHEAD_CACHE: process.env.BULKHEAD_CACHE });

/** What lies outside a deployment and outlives it: S3 and the embedder, with the settings that name them. */
export async function startSurroundings(cleanUp) {
  const embedder = await startMockEmbedder();
  cleanUp(embedder.close);
  embedder.width = VECTOR_WIDTH;
  // It would otherwise keep every request.
  embedder.requests.push = () => {};
  const s3 = await startSeaweed();
  cleanUp(s3.close);
  const s3Link = await startLink(s3.url);
  cleanUp(s3Link.close);
  const settings = {
    ...embedder.settings,
    ...s3.settings,
    AWS_ENDPOINT_URL_S3: s3Link.url,
    BULKHEAD_CACHE: cache,
    BULKHEAD_BOOTSTRAP_TOKEN: randomBytes(24).toString('hex'),
    BULKHEAD_DRAIN_SECONDS: '60',
    BULKHEAD_LOG_ERROR_TEXT: 'on',
  };
  return { embedder, s3, s3Link, settings };
}
