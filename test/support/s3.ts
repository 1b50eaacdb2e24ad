import { onTestFinished } from 'vitest';
import { startSeaweed } from './seaweed';

export { hasSeaweed } from './seaweed';

/** An S3 server for this test alone. */
export async function startS3() {
  const s3 = await startSeaweed();
  onTestFinished(s3.close);
  return s3;
}
