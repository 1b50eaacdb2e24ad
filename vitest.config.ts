import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  resolve: { alias: { '@': fileURLToPath(new URL('.', import.meta.url)).replace(/[\\/]$/, '') } },
  test: {
    include: ['{test,server,cli}/**/*.test.ts'],
    globalSetup: 'test/support/warm-cache.ts',
    // Each file starts real servers, which use every core by themselves, but also wait on timers and the disk.
    maxWorkers: Math.min(availableParallelism() + 1, 6),
    // Files share no state but their workers' loaded modules.
    isolate: false,
    // These end a hang. The longest test takes about a minute, and several times that on a busy host.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
  },
});
