import './build.mjs';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { systemBrowser } from './browser.mjs';
import { fail, ROOT, run, runTool } from './steps.mjs';

const PLAYWRIGHT = '@playwright/test/cli.js';

async function hasBrowser() {
  const { chromium } = await import('@playwright/test');
  return Boolean(systemBrowser()) || existsSync(chromium.executablePath());
}

/** As root on Debian, which is how containers run, Debian's package also brings the libraries that it needs. */
function installBrowser() {
  console.error('Installing a browser…');
  const env = { DEBIAN_FRONTEND: 'noninteractive' };
  const hasApt = process.getuid?.() === 0 && existsSync('/etc/debian_version');
  const byApt =
    hasApt &&
    run('apt-get', ['update', '-qq'], env) &&
    run('apt-get', ['install', '-qq', '--no-install-recommends', 'chromium-headless-shell'], env);
  return byApt || runTool(PLAYWRIGHT, ['install', 'chromium']);
}

// The tests start hundreds of processes, which then need not each compile the same code.
process.env.NODE_COMPILE_CACHE = join(ROOT, 'node_modules/.cache/compiled');

const unitsPass = runTool('vitest/vitest.mjs', ['run']);
if (!(await hasBrowser()) && !installBrowser())
  fail('No browser could be installed. Install Chromium, or set CHROMIUM_PATH to one.');
const journeysPass = runTool(PLAYWRIGHT, ['test']);
process.exit(unitsPass && journeysPass ? 0 : 1);
