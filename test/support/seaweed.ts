import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { S3 } from '@aws-sdk/client-s3';
import { retry } from 'es-toolkit';
import getPort from 'get-port';
import { scratchFolder } from './server';

export const hasSeaweed = spawnSync('weed', ['version']).status === 0;

/** A real S3 server on loopback that checks signatures: SeaweedFS. */
export async function startSeaweed() {
  const credentials = { accessKeyId: 'test-key', secretAccessKey: 'test-secret' };
  const identities = [
    {
      name: 'test',
      credentials: [{ accessKey: credentials.accessKeyId, secretKey: credentials.secretAccessKey }],
      actions: ['Admin', 'Read', 'Write', 'List'],
    },
  ];
  const folder = scratchFolder();
  writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities }));
  const ports = {};
  for (const part of ['master', 'volume', 'filer', 's3'])
    for (const kind of ['port', 'port.grpc']) ports[`${part}.${kind}`] = await getPort({ host: '127.0.0.1' });
  const flags = {
    dir: folder,
    ip: '127.0.0.1',
    'ip.bind': '127.0.0.1',
    's3.config': join(folder, 's3.json'),
    'master.volumeSizeLimitMB': 64,
    'volume.max': 50,
    'master.telemetry': false,
    's3.port.iceberg': 0,
    ...ports,
  };
  const weed = spawn(
    'weed',
    ['server', '-s3', ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)],
    { cwd: folder, stdio: 'ignore' },
  );
  async function close() {
    if (weed.kill('SIGKILL')) await once(weed, 'exit');
    rmSync(folder, { recursive: true, force: true });
  }

  const url = `http://127.0.0.1:${ports['s3.port']}`;
  const client = new S3({
    endpoint: url,
    region: 'us-east-1',
    forcePathStyle: true,
    credentials,
    maxAttempts: 1,
  });
  const Bucket = 'backups';
  const patiently = { retries: 600, delay: 100 };
  try {
    await retry(() => client.createBucket({ Bucket }), patiently);
    await retry(() => client.putObject({ Bucket, Key: 'ready', Body: 'ready' }), patiently);
  } catch (error) {
    await close();
    throw error;
  }
  return {
    url,
    client,
    close,
    keys: async () => (await client.listObjectsV2({ Bucket })).Contents.map(({ Key }) => Key),
    text: async (Key) => (await client.getObject({ Bucket, Key })).Body.transformToString(),
    settings: {
      BULKHEAD_BACKUP_URL: `s3://${Bucket}/bulkhead`,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
      AWS_EC2_METADATA_DISABLED: 'true',
    },
  };
}
