import { existsSync, statSync } from 'node:fs';
import { dirname, join, parse, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { messageOf } from '@/server/core/errors';
import { PACKAGE_FILES, readManifest, type Sample } from '@/server/core/parser-package';
import type { PushError } from '@/server/core/push-report';
import { cleanFileText } from '@/server/core/text';
import { callParser } from '@/server/parsers/contract';
import { recordsOf } from '@/server/parsers/output';
import { readExactText } from '@/server/parsers/package-folder';
import { pathMatcher } from '@/server/parsers/patterns';

/** Undefined for a file that the parser does not take. As on the server, it takes no document, such as a PDF. */
export type LocalParser = (
  file: Sample & { encoding?: 'base64' },
) => Promise<{ records: object[] } | { error: PushError } | undefined>;

/** Node would end quietly, with nothing pushed, once only such a promise is left. */
function unlessStuck<Result>(work: Promise<Result>) {
  return new Promise<Result>((resolve, reject) => {
    const giveUp = () => setImmediate(reject, new Error('it waits for a promise that never settles'));
    process.once('beforeExit', giveUp);
    work.then(resolve, reject).finally(() => process.off('beforeExit', giveUp));
  });
}

/** Loads the user's own module into this process. Without a manifest beside it, it takes every file. */
export async function localParser(path: string, tenantId: string, repoSlug: string): Promise<LocalParser> {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const bundle = resolve(path, isFolder ? PACKAGE_FILES.source : '');
  if (!existsSync(bundle)) throw new Error(`The parser ${bundle} does not exist.`);
  const manifestFile = join(dirname(bundle), PACKAGE_FILES.manifest);
  const manifest = existsSync(manifestFile)
    ? readManifest(readExactText(manifestFile))
    : { id: parse(bundle).name, version: '0.0.0', patterns: [] };
  const matches = pathMatcher(manifest.patterns.length > 0 ? manifest.patterns : ['*']);
  const module = await unlessStuck(import(pathToFileURL(bundle).href)).catch((error) => {
    throw new Error(`The parser ${bundle} cannot be loaded: ${messageOf(error)}`);
  });

  return async ({ sourcePath, content, encoding }) => {
    if (encoding || !matches(sourcePath)) return undefined;
    const file = { repoSlug, sourcePath, content: cleanFileText(content) };
    try {
      const answer = await unlessStuck(callParser(module, { ...file }, tenantId));
      return { records: recordsOf(answer, file, tenantId, manifest) };
    } catch (error) {
      const message = `${sourcePath}: the parser ${manifest.id} failed, so the old version stays: ${messageOf(error)}`;
      return { error: { code: 'KB_FILE_PARSE_FAILED', message, details: { sourcePath } } };
    }
  };
}
