import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { LIMITS } from '@/server/core/limits';
import { describeIssues } from '@/server/core/names';
import {
  exactText,
  PACKAGE_FILES,
  packageSchema,
  readManifest,
  type Sample,
} from '@/server/core/parser-package';
import { decodeText } from '@/server/core/text';

function readBytes(file: string, mostBytes: number) {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) throw new Error(`${file} does not exist.`);
  if (!stats.isFile()) throw new Error(`${file} is not a file.`);
  if (stats.size > mostBytes) throw new Error(`${file} is larger than ${mostBytes / 1024} KiB.`);
  return readFileSync(file);
}

export const readExactText = (file: string) => exactText(readBytes(file, LIMITS.parserBundleBytes), file);

export const readSample = (file: string, sourcePath: string): Sample => ({
  sourcePath: sourcePath.replaceAll(sep, '/'),
  content: decodeText(readBytes(file, LIMITS.pushedFileBytes)),
});

/** Links and hidden files are left out, so that nothing is sent for review by accident. */
function samplesIn(folder: string, root = folder): Sample[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.'))
    .sort((a, b) => a.name.localeCompare(b.name, 'en'))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return samplesIn(path, root);
      return entry.isFile() ? [readSample(path, relative(root, path))] : [];
    });
}

/** Reads `parser.json`, `parser.js` and `samples/`, and checks them as a submission is checked. */
export function readPackage(folder: string) {
  const samples = join(folder, PACKAGE_FILES.samples);
  const { data, error } = packageSchema.safeParse({
    manifest: readExactText(join(folder, PACKAGE_FILES.manifest)),
    source: readExactText(join(folder, PACKAGE_FILES.source)),
    samples: existsSync(samples) ? samplesIn(samples) : [],
  });
  if (error) throw new Error(`The package in ${folder} is invalid. ${describeIssues(error)}`);
  readManifest(data.manifest);
  return data;
}
