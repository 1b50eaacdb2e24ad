import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import getPort from 'get-port';
import { messageOf, StartupError } from '@/server/core/errors';
import { freeBytes, LEAST_FREE_BYTES } from '@/server/core/free-space';
import { log } from '@/server/core/log';
import { workerFile } from '@/server/core/package-files';
import type { ChromaBuild } from './chroma-build';
import { Remedies } from './chroma-remedies';

const LOOPBACK = '127.0.0.1';
const START_TIMEOUT_MS = 60_000;
const WATCH_INTERVAL_MS = 1000;
/** After this many failed starts in a row its data is the likely cause, and SQL can rebuild that. */
const FAILED_STARTS_BEFORE_WIPE = 3;
const CONFIG_FILE = 'config.yaml';

const folderName = ({ version }: ChromaBuild) => `chroma-${version}`;

/** Where a running server's own Chroma listens. */
export function supervisedChromaUrl(build: ChromaBuild, indexFolder: string) {
  const file = join(indexFolder, folderName(build), CONFIG_FILE);
  return existsSync(file) ? `http://${LOOPBACK}:${JSON.parse(readFileSync(file, 'utf8')).port}` : undefined;
}

/** Keeps one Chroma server running on loopback, for as long as this process lives. */
export class ChromaProcess {
  onRestart = () => {};
  private child: ChildProcess | undefined;
  private lastWords = '';
  private isWiping = false;
  private readonly remedies = new Remedies();
  private readonly stopping = new AbortController();

  private constructor(
    private readonly build: ChromaBuild,
    private readonly folder: string,
    private readonly port: number,
  ) {}

  static async start(build: ChromaBuild, indexFolder: string) {
    // One build cannot be trusted with another's files.
    const name = folderName(build);
    mkdirSync(indexFolder, { recursive: true, mode: 0o700 });
    for (const other of readdirSync(indexFolder).filter(
      (entry) => entry.startsWith('chroma-') && entry !== name,
    )) {
      rmSync(join(indexFolder, other), { recursive: true });
    }
    const chroma = new ChromaProcess(build, join(indexFolder, name), await getPort({ host: LOOPBACK }));
    if (!(await chroma.launchOrWipe())) throw new StartupError(`Chroma does not start: ${chroma.lastWords}`);
    void chroma.supervise();
    return chroma;
  }

  get url() {
    return `http://${LOOPBACK}:${this.port}`;
  }

  async stop() {
    this.stopping.abort();
    await this.kill();
  }

  /** Starts again with no files. `meanwhile` runs while Chroma is down. */
  async wipe(meanwhile: () => Promise<void>) {
    this.isWiping = true;
    try {
      await this.kill();
      await meanwhile();
      rmSync(this.folder, { recursive: true, force: true });
      if (await this.launchOrWipe()) this.onRestart();
    } finally {
      this.isWiping = false;
    }
  }

  /** For a write that Chroma failed or never answered. */
  noteFailedWrite(error: unknown) {
    this.remedies.noteFailedWrite();
    if (/disk is full|No space left/.test(messageOf(error))) this.remedies.noteFullDisk();
  }

  /** Chroma leaves a deleted collection's folder, vectors and all, on disk. */
  removeOrphans() {
    const data = join(this.folder, 'data');
    try {
      // Listed first: a segment's row is older than its folder.
      const folders = readdirSync(data, { withFileTypes: true }).filter((entry) => entry.isDirectory());
      const catalogue = new Sqlite(join(data, 'chroma.sqlite3'), { readonly: true });
      const live = new Set(catalogue.prepare('SELECT id FROM segments').pluck().all());
      catalogue.close();
      for (const { name } of folders) if (!live.has(name)) rmSync(join(data, name), { recursive: true });
    } catch (err) {
      log.warn({ err }, "Deleted collections' folders could not be removed");
    }
  }

  private get isRunning() {
    return this.child?.exitCode === null && this.child.signalCode === null;
  }

  private async supervise() {
    while (await sleep(WATCH_INTERVAL_MS, true, { signal: this.stopping.signal }).catch(() => false)) {
      // On a full disk a start would fail, and its files would be blamed.
      if ((await freeBytes(dirname(this.folder)).catch(() => Infinity)) < LEAST_FREE_BYTES) {
        this.remedies.noteFullDisk();
        continue;
      }
      if (this.isWiping || this.stopping.signal.aborted) continue;
      // With its folder deleted it would run on, unable to write.
      const isUp = this.isRunning && existsSync(join(this.folder, 'data'));
      const remedy = isUp ? this.remedies.next() : 'restart';
      if (!remedy) continue;
      const trouble = isUp ? 'fails to write' : 'stopped or lost its files';
      const action = remedy === 'wipe' ? 'rebuilding its files from the database' : 'restarting it';
      log.warn({ lastWords: this.lastWords }, `Chroma ${trouble}; ${action}`);
      try {
        if (remedy === 'wipe') {
          await this.kill();
          rmSync(this.folder, { recursive: true, force: true });
        }
        if (await this.launchOrWipe()) this.onRestart();
      } catch (err) {
        log.error({ err }, 'Chroma could not be restarted');
      }
    }
  }

  private async launchOrWipe() {
    for (let failures = 0; failures < FAILED_STARTS_BEFORE_WIPE; failures++) {
      if (await this.launch()) return true;
    }
    if (this.stopping.signal.aborted) return false;
    log.warn(
      { lastWords: this.lastWords },
      'Chroma does not start on its files; rebuilding them from the database',
    );
    rmSync(this.folder, { recursive: true, force: true });
    return this.launch();
  }

  private async launch(): Promise<boolean> {
    await this.kill();
    if (this.stopping.signal.aborted) return false;
    const configFile = join(this.folder, CONFIG_FILE);
    const config = { port: this.port, listen_address: LOOPBACK, persist_path: join(this.folder, 'data') };
    mkdirSync(config.persist_path, { recursive: true, mode: 0o700 });
    writeFileSync(configFile, JSON.stringify(config));
    // It gets no environment: none of our secrets, and no CHROMA_ variable that could widen its address.
    // Its own process group keeps a terminal's Ctrl-C from stopping it before we have finished with it.
    this.child = spawn(process.execPath, [workerFile('chroma-child'), this.build.binding, configFile], {
      stdio: ['pipe', 'ignore', 'pipe'],
      env: {} as NodeJS.ProcessEnv,
      detached: true,
    });
    this.child.on('error', (err) => log.error({ err }, 'Chroma could not be run'));
    this.child.stderr?.on('data', (text) => {
      this.lastWords = String(text).replace(/\s+/g, ' ').trim().slice(0, 300);
    });
    for (
      const deadline = Date.now() + START_TIMEOUT_MS;
      this.isRunning && Date.now() < deadline;
      await sleep(25)
    ) {
      const answer = await fetch(`${this.url}/api/v2/heartbeat`, { signal: AbortSignal.timeout(1000) }).catch(
        () => null,
      );
      if (!answer?.ok) continue;
      this.remedies.noteFreshProcess();
      return true;
    }
    return false;
  }

  /** Chroma replays its log after a kill, and has no gentler way to stop. */
  private async kill() {
    if (!this.child?.pid || !this.isRunning) return;
    this.child.kill('SIGKILL');
    await once(this.child, 'exit');
  }
}
