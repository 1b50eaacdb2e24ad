import { createContext, Script } from 'node:vm';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSWASMModule,
  RELEASE_SYNC,
  Scope,
} from 'quickjs-emscripten';
import { messageOf } from '@/server/core/errors';
import { LIMITS } from '@/server/core/limits';
import { type Manifest, PACKAGE_FILES } from '@/server/core/parser-package';
import { cleanFileText, storableText } from '@/server/core/text';
import { callParser, type ParserFile } from './contract';
import { type Failure, type Fields, ParserFault, recordsOf } from './output';

export interface SandboxTask {
  source: string;
  manifest: Manifest;
  tenantId: string;
  files: ParserFile[];
}

export type Outcome = ({ records: Fields[] } | { failure: Failure }) & {
  durationMs: number;
  /** The most that the engine has held, its own 16 MiB included. */
  memoryBytes: number;
};

const MiB = 2 ** 20;
const WASM_PAGE_BYTES = 65_536;
const ENGINE_BYTES = 16 * MiB;
/** After this long a task takes no further file, so that the next tenant gets its turn. */
const SLICE_MS = 100;
const MESSAGE_CHARACTERS = 300;

// QuickJS's own interrupt is not polled inside its built-ins. V8's watchdog stops the WASM wherever it is.
const watched = { script: new Script('work()'), context: createContext({}) };
function withinDeadline<Result>(work: () => Result): Result {
  watched.context.work = work;
  try {
    return watched.script.runInContext(watched.context, { timeout: LIMITS.parserFileMs });
  } catch (error) {
    // It is made in the watched context, so it is no instance of this one's Error.
    if (Object(error).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new ParserFault('time', `it ran for more than ${LIMITS.parserFileMs / 1000} s`);
  } finally {
    watched.context.work = undefined;
  }
}

/** The guest evaluates this function's text, so it must refer to nothing outside itself. */
const describeThrown = (thrown?: { stack?: string }) => {
  const line = /parser\.js:(\d+)/.exec(thrown?.stack ?? '')?.[1];
  return line ? `${thrown} (line ${line})` : `${thrown}`;
};

/** Describes what was thrown inside the guest, where it can be measured before it is copied out. */
function guestError(context: QuickJSContext, thrown: QuickJSHandle) {
  const describe = context.evalCode(`${describeThrown}`).unwrap();
  const described = context.callFunction(describe, context.undefined, thrown);
  const text = described.error ? undefined : textOf(context, described.value, MiB);
  return new Error(text ?? 'it threw something that cannot be shown');
}

function textOf(context: QuickJSContext, handle: QuickJSHandle, mostCharacters: number) {
  if (context.typeof(handle) !== 'string') return undefined;
  const length = context.getProp(handle, 'length').consume((handle) => context.getNumber(handle));
  return length <= mostCharacters ? context.getString(handle) : undefined;
}

/** Only text goes in and comes out: the guest is handed no host function or object. */
function answerFor(engine: QuickJSWASMModule, { source, tenantId }: SandboxTask, file: ParserFile) {
  const runtime = engine.newRuntime({ maxStackSizeBytes: LIMITS.parserStackBytes });
  const context = runtime.newContext();
  const handles = new Scope();
  function settled(result: ReturnType<QuickJSContext['evalCode']>) {
    if (result.error) throw guestError(context, result.error);
    const jobs = runtime.executePendingJobs();
    if (jobs.error) throw guestError(context, jobs.error);
    const state = context.getPromiseState(handles.manage(result.value));
    if (state.type === 'pending') throw new Error('it waits for a promise that never settles');
    if (state.type === 'rejected') throw guestError(context, state.error);
    return state.notAPromise ? result.value : handles.manage(state.value);
  }

  const call = settled(
    context.evalCode(
      `((call, parse) => (module, input) => call(module, ...parse(input)))(${callParser}, JSON.parse)`,
      'bulkhead',
      { type: 'global' },
    ),
  );
  const input = handles.manage(context.newString(JSON.stringify([file, tenantId])));
  const module = settled(context.evalCode(source, PACKAGE_FILES.source, { type: 'module' }));
  const most = LIMITS.parserOutputBaseCharacters + LIMITS.parserOutputPerInputCharacter * file.content.length;
  const answer = textOf(context, settled(context.callFunction(call, context.undefined, module, input)), most);
  if (answer === undefined)
    throw new ParserFault('output', `its output passed the limit for this file, ${most} characters of JSON`);
  // After a failure nothing is disposed, as that can abort: the whole engine is dropped instead.
  for (const part of [handles, context, runtime]) part.dispose();
  return answer;
}

function failureOf(error: unknown, wasRefusedMemory: boolean): Failure {
  const message = storableText(messageOf(error).slice(0, MESSAGE_CHARACTERS));
  if (wasRefusedMemory || message.startsWith('InternalError: out of memory'))
    return { kind: 'memory', message: `it needed more than ${LIMITS.parserMemoryBytes / MiB} MiB of memory` };
  if (error instanceof ParserFault) return { kind: error.kind, message: error.message, claim: error.claim };
  if (/stack overflow|call stack size/.test(message))
    return { kind: 'stack', message: 'it overflowed its stack' };
  if (message.includes('could not load module'))
    return { kind: 'error', message: `${message}. A parser is one bundle, and can import nothing` };
  return { kind: 'error', message };
}

/** QuickJS's own memory limit does not hold, so the WASM memory has a maximum. */
class CappedMemory extends WebAssembly.Memory {
  wasRefused = false;

  constructor() {
    super({ initial: ENGINE_BYTES / WASM_PAGE_BYTES, maximum: LIMITS.parserMemoryBytes / WASM_PAGE_BYTES });
  }

  override grow(pages: number) {
    // The allocator retries with less, so only its last attempt counts.
    this.wasRefused = true;
    const before = super.grow(pages);
    this.wasRefused = false;
    return before;
  }
}

/**
 * Runs a parser on the first of the files, and on more until the slice is spent or one fails.
 * Each task has a WASM instance of its own, and each file a new JavaScript runtime in it.
 */
export async function runSandboxed(task: SandboxTask, wasmModule: WebAssembly.Module): Promise<Outcome[]> {
  const memory = new CappedMemory();
  const engine = await newQuickJSWASMModuleFromVariant(
    newVariant(RELEASE_SYNC, { wasmMemory: memory, wasmModule }),
  );

  function parse(sent: ParserFile) {
    try {
      if (sent.content.length > LIMITS.parserInputCharacters)
        throw new Error(`the file has more than ${LIMITS.parserInputCharacters} characters`);
      const file = { ...sent, content: cleanFileText(sent.content) };
      const answer = withinDeadline(() => answerFor(engine, task, file));
      const mostPieces =
        LIMITS.parserBasePieces + Math.floor(file.content.length / LIMITS.parserInputCharactersPerPiece);
      return { records: recordsOf(answer, file, task.tenantId, task.manifest, mostPieces) };
    } catch (error) {
      return { failure: failureOf(error, memory.wasRefused) };
    }
  }

  const outcomes: Outcome[] = [];
  const sliceEnd = performance.now() + SLICE_MS;
  for (const file of task.files) {
    const startedAt = performance.now();
    const result = parse(file);
    outcomes.push({
      ...result,
      durationMs: performance.now() - startedAt,
      memoryBytes: memory.buffer.byteLength,
    });
    if (result.failure || memory.wasRefused || performance.now() > sliceEnd) break;
  }
  return outcomes;
}
