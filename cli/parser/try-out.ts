// The bundler writes the engine's bytes into the CLI, so it runs the server's very sandbox with no file beside it.

import engine from '@jitl/quickjs-wasmfile-release-sync/wasm' with { type: 'bytes' };
import { inert, report, styled } from '@/cli/output';
import { counted } from '@/server/core/counted';
import { PACKAGE_FILES } from '@/server/core/parser-package';
import { dryRun } from '@/server/parsers/dry-run';
import { readPackage, readSample } from '@/server/parsers/package-folder';
import { runSandboxed } from '@/server/parsers/sandbox';

const CHUNKS_SHOWN = 20;

export async function tryOut(folder: string, files: string[], options: { json?: boolean }) {
  const found = readPackage(folder);
  const samples = files.length > 0 ? files.map((file) => readSample(file, file)) : found.samples;
  if (samples.length === 0)
    throw new Error(`There is nothing to try it on. Put files in ${PACKAGE_FILES.samples}/, or name some.`);
  const compiled = new WebAssembly.Module(engine);
  const results = await dryRun({ ...found, samples }, 'example', (task) => runSandboxed(task, compiled));
  const ok = results.every(({ error }) => error === null);

  report(options, { ok, results }, () =>
    results.flatMap(({ sourcePath, matchesPatterns, chunks, error, durationMs, memoryBytes }) => [
      error === null
        ? `${styled('green', 'ok')}     ${inert(sourcePath)}: ${counted(chunks.length, 'chunk')}, ${durationMs} ms, ${Math.round(memoryBytes / 2 ** 20)} MiB`
        : `${styled('red', 'failed')} ${inert(`${sourcePath}: ${error}`)}`,
      ...(matchesPatterns
        ? []
        : ['       No pattern matches this path, so a push would have to name the parser.']),
      ...chunks
        .slice(0, CHUNKS_SHOWN)
        .map(({ kind, name }) => `       ${styled('dim', kind)} ${inert(name)}`),
      ...(chunks.length > CHUNKS_SHOWN
        ? [`       … and ${chunks.length - CHUNKS_SHOWN} more; --json lists them.`]
        : []),
    ]),
  );
  if (!ok) process.exitCode = 1;
}
