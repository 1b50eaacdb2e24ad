import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { runSandboxed, type SandboxTask } from './sandbox';

/** Compiled once for the thread. It is code alone: all state is in each task's instance. */
const engine = new WebAssembly.Module(
  readFileSync(createRequire(import.meta.url).resolve('@jitl/quickjs-wasmfile-release-sync/wasm')),
);

export default (task: SandboxTask) => runSandboxed(task, engine);
