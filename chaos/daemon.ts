import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream, readdirSync, readFileSync } from 'node:fs';
import { attempt } from 'es-toolkit';

const RESTART_MS = 250;

export const childrenOf = (pid) =>
  (attempt(() => readdirSync(`/proc/${pid}/task`))[1] ?? []).flatMap((task) =>
    (attempt(() => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8'))[1] ?? '')
      .split(' ')
      .filter(Boolean)
      .map(Number),
  );

export const familyOf = (pid) => [pid, ...childrenOf(pid).flatMap(familyOf)];

/** A process that has just ended is no error. */
export const signal = (pid, name) => attempt(() => process.kill(pid, name));

/** Runs a program as an init system would: whenever it ends unasked, it is started again. */
export class Daemon {
  /** Called when it ends unasked, with the exit code or signal and its first standard output. */
  onExit = (_how, _firstWords) => {};
  private isWanted = false;

  constructor(
    private readonly command,
    private readonly options,
    logFile,
  ) {
    this.log = createWriteStream(logFile, { flags: 'a' });
  }

  get pid() {
    return this.child?.exitCode === null && this.child.signalCode === null ? this.child.pid : undefined;
  }

  start() {
    if (this.pid) return;
    this.isWanted = true;
    const [program, ...args] = this.command;
    this.child = spawn(program, args, { ...this.options, stdio: ['ignore', 'pipe', 'pipe'] });
    let firstWords = '';
    this.child.stdout.once('data', (text) => {
      firstWords = String(text);
    });
    for (const stream of [this.child.stdout, this.child.stderr])
      stream.on('data', (text) => this.log.write(text));
    this.child.once('exit', (code, name) => {
      if (!this.isWanted) return;
      this.onExit(name ?? code, firstWords);
      setTimeout(() => this.isWanted && this.start(), RESTART_MS);
    });
  }

  /** Gives the exit code. It stays down until `start`. */
  async stop(name = 'SIGKILL') {
    this.isWanted = false;
    if (!this.pid) return undefined;
    this.child.kill(name);
    return (await once(this.child, 'exit'))[0];
  }

  /** Kills its children in the same instant. */
  killFamily() {
    const children = this.pid ? familyOf(this.pid).slice(1) : [];
    const stopped = this.stop();
    for (const pid of children) signal(pid, 'SIGKILL');
    return stopped;
  }
}
