import type { Readable } from 'node:stream';
import pLimit from 'p-limit';
import type { Target } from './target';

/** Credentials, region and endpoint come from the AWS SDK's own settings. It is loaded only when it is used. */
export async function s3Target(url: string): Promise<Target> {
  const [{ S3, paginateListObjectsV2 }, { Upload }] = await Promise.all([
    import('@aws-sdk/client-s3'),
    import('@aws-sdk/lib-storage'),
  ]);
  const [Bucket = '', ...folders] = url.slice('s3://'.length).split('/').filter(Boolean);
  const keyOf = (key: string) => [...folders, key].filter(Boolean).join('/');
  const { AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL, AWS_REGION } = process.env;
  const client = new S3({
    region: AWS_REGION || 'us-east-1',
    // Other makers' servers seldom have a host name for each bucket, or AWS's newer checksums.
    forcePathStyle: Boolean(AWS_ENDPOINT_URL_S3 || AWS_ENDPOINT_URL),
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: { connectionTimeout: 5000, socketTimeout: 60_000 },
  });

  async function* keysIn(folder: string, Delimiter?: string) {
    const Prefix = keyOf(folder) && `${keyOf(folder)}/`;
    for await (const { Contents = [], CommonPrefixes = [] } of paginateListObjectsV2(
      { client },
      { Bucket, Prefix, Delimiter },
    )) {
      const keys = [
        ...Contents.map(({ Key }) => Key),
        ...CommonPrefixes.map((common) => common.Prefix?.slice(0, -1)),
      ];
      yield keys.map((key) => key?.slice(Prefix.length) ?? '').filter(Boolean);
    }
  }

  const aFewAtOnce = pLimit(8);
  const removeObject = (key: string) => aFewAtOnce(() => client.deleteObject({ Bucket, Key: keyOf(key) }));

  return {
    location: url,

    async put(key, Body) {
      await new Upload({ client, params: { Bucket, Key: keyOf(key), Body }, queueSize: 2 }).done();
    },

    get: async (key) => (await client.getObject({ Bucket, Key: keyOf(key) })).Body as Readable,

    list: async (folder) => (await Array.fromAsync(keysIn(folder, '/'))).flat(),

    async remove(key) {
      for await (const page of keysIn(key))
        await Promise.all(page.map((name) => removeObject(`${key}/${name}`)));
      await removeObject(key);
    },
  };
}
