import { generateKeyPairSync } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repoSlug } from '@/server/core/names';
import { maskSecrets } from '@/server/ingest/secrets';
import { pdfOf } from './support/documents';
import { record, serverWithMockEmbedder } from './support/lifecycle';

// Put together here, so that no scanner finds a secret in this file.
const noise = (length) => 'Zq7Lm2Xw9K'.repeat(10).slice(0, length);
const GITHUB = `ghp_${noise(36)}`;
const KEY = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({
  type: 'pkcs8',
  format: 'pem',
});
const KEY_LINES = KEY.trim().split('\n');

const mask = (text, path = 'a.txt') => maskSecrets(text, path, () => {});

test.each([
  [`token: ${GITHUB} // secretlint-disable-line`, 'token: [masked:github] // secretlint-disable-line'],
  [`AWS_SECRET_ACCESS_KEY = "${noise(40)}"`, 'AWS_SECRET_ACCESS_KEY = "[masked:aws]"'],
  [`id AKIA${noise(16).toUpperCase()}.`, 'id [masked:aws].'],
  [`postgres://app:${noise(12)}@db/app`, 'postgres://app:[masked:url-password]@db/app'],
  [`open('mysql://me@corp:%40${noise(9)}@db/app');`, "open('mysql://me@corp:[masked:url-password]@db/app');"],
  [`https://app:${noise(12)}@host.test/a`, 'https://app:[masked:url-password]@host.test/a'],
  [`https://${noise(40)}:x-oauth-basic@host.test`, 'https://[masked:url-token]:x-oauth-basic@host.test'],
  [
    `sk_live_${noise(24)}, xoxb-1234-${noise(24)}, npm_${noise(36)}`,
    '[masked:stripe], [masked:slack], [masked:npm]',
  ],
  [`${KEY}after`, `[masked:privatekey]${'\n'.repeat(KEY_LINES.length)}after`],
  [JSON.stringify({ private_key: KEY.trim(), kept: 1 }), '{"private_key":"[masked:privatekey]","kept":1}'],
  [KEY_LINES.slice(0, 3).join('\n'), '[masked:privatekey]\n\n'],
  [KEY_LINES.slice(2).join('\n'), '[masked:privatekey-end]\n\n'],
])('a secret is masked, and what is around it stays (%#)', (text, masked) => {
  expect(mask(text)).toBe(masked);
});

test('placeholders, hashes and names that look like tokens are left alone', () => {
  const text = `postgres://app:$PASSWORD@db https://host:8080/@scope ${'ab12'.repeat(16)} account_id = 123456789012
    postgres://<user>:<password>@<host> mysql://app:%DB_PASS%@db xapp-status-icon npm_package_devDependencies_eslint_react`;
  expect(mask(text)).toBe(text);
});

test('a repo slug may be a remote, but not one with credentials', () => {
  const isTaken = (slug) => repoSlug.safeParse(slug).success;
  const plain = ['acme/api', '@acme/api', 'git@host.test:acme/api.git', 'https://host.test:8443/@acme/api'];
  const secret = [
    'https://t0ken@host.test/a',
    'me:pw@host.test/a',
    'https://me:p/w@host.test',
    'host.test/a?private_token=x',
  ];
  expect([...plain, ...secret].filter(isTaken)).toEqual(plain);
});

test('no secret of a file, document, record or memory reaches the disk, the embedder, the log or the report', async () => {
  const { server, embedder } = await serverWithMockEmbedder();
  const tenant = await server.tenant();
  const { token: own } = await server.agent(tenant.slug);
  const answer = await tenant.trpc.ingest.mutate({
    repoSlug: 'repo',
    files: [
      { sourcePath: 'a.py', content: `KEY = """\r\n${KEY}"""\r\nTOKEN = "${own}"\r\n` },
      { sourcePath: 'a.pdf', content: pdfOf(['None', GITHUB]).toString('base64'), encoding: 'base64' },
      record(tenant.slug, { content: `one\n${GITHUB}`, line_start: 10, customMeta: { env: [GITHUB] } }),
    ],
  });
  expect(answer.warnings.map(({ code, message }) => `${code} ${message.split(' holds')[0]}`)).toEqual(
    ['a.py:2', 'a.py:8', 'a.pdf, in page 2,', 'a.txt, in customMeta,', 'a.txt:11'].map(
      (place) => `KB_SECRET_MASKED ${place}`,
    ),
  );
  const long = 'The tide rose. '.repeat(1000);
  const saved = [
    await tenant.remember(`Used ${GITHUB} twice: ${GITHUB}`, { prompt: 'p', toolsUsed: [`curl ${own}`] }),
    await tenant.remember(`${long}${KEY}`, { prompt: 'p' }),
    await tenant.trpc.summaries.save.mutate({
      sessionId: 'session',
      title: 'Keys',
      summary: `Found ${own}.`,
    }),
  ];
  expect(saved.map(({ warnings }) => warnings.map((warning) => warning.split('. ')[0]))).toEqual([
    ['response holds a secret (github)', 'toolsUsed holds a secret (bulkhead)'],
    ['response holds a secret (privatekey)'],
    ['summary holds a secret (bulkhead)'],
  ]);
  expect(await tenant.recall('twice')).toContain('Used [masked:github] twice: [masked:github]');
  const stored = readdirSync(server.home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'));
  const seen = [...stored, ...embedder.inputs(), server.output, JSON.stringify([answer, saved])];
  const isSeen = (text) => seen.some((place) => place.includes(text));
  expect(['[masked:bulkhead]', own, GITHUB, KEY_LINES[2]].map(isSeen)).toEqual([true, false, false, false]);
});
