import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

// The shell is the browser that Playwright itself would fetch, and does the same work in less time.
const NAMES = [
  'chromium-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
];

/** `CHROMIUM_PATH`, or a Chromium on the PATH. Undefined leaves it to Playwright's own. */
export const systemBrowser = () =>
  process.env.CHROMIUM_PATH ||
  NAMES.flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name))).find(
    (file) => existsSync(file),
  );
