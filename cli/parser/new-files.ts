import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** Writes all of the files, or none if one is already there. */
export function writeNewFiles(files: { path: string; text: string; mode?: number }[]) {
  const present = files.find(({ path }) => existsSync(path));
  if (present) throw new Error(`${present.path} already exists. Nothing was written.`);
  for (const { path, text, mode } of files) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: 'wx', mode });
  }
}

export const asJsonFile = (value: object) => `${JSON.stringify(value, null, 2)}\n`;
