import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import Sqlite from 'better-sqlite3';
import getPort from 'get-port';
import { PACKAGE_ROOT } from '@/server/core/package-files';
import { Caller, password } from './caller';
import { isExternal, newDatabases } from './engines';
import { askPostgres } from './postgres';

export const ROOT = PACKAGE_ROOT;
const CLI = join(ROOT, 'bin/bulkhead');

export const unique = (stem) => `${stem}-${randomBytes(4).toString('hex')}`;
export const scratchFolder = () => mkdtempSync(join(tmpdir(), 'bulkhead-test-'));

// The developer's own settings must not reach a test's server.
const OWN_SETTING = /^(BULKHEAD_(?!CACHE)|NEO_|DATABASE_URL|CHROMA_URL|HOST$|PORT$|npm_lifecycle)/;
const cleanEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !OWN_SETTING.test(name)),
);

export function runCli(args, env = {}, cwd = ROOT) {
  return new Promise((resolve) => {
    const options = { env: { ...cleanEnvironment, ...env }, cwd, maxBuffer: 2 ** 28 };
    execFile(process.execPath, [CLI, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr, json: () => JSON.parse(stdout) }),
    );
  });
}

/** PostgreSQL numbers its parameters, and needs quotes around a name in mixed case. */
function forPostgres(statement) {
  let parameters = 0;
  return statement.replace(/'[^']*'|"[^"]*"|\?|\b([A-Z][a-z]|[a-z]+[A-Z])\w*/g, (found, name) =>
    name ? `"${found}"` : found === '?' ? `$${++parameters}` : found,
  );
}

/** The built product as a process of its own, with its real database, Chroma and model. */
export class TestServer {
  home = scratchFolder();
  bootstrapToken = randomBytes(24).toString('hex');
  /** All that it has printed. */
  output = '';

  static async start(settings = {}) {
    const server = new TestServer();
    const port = settings.PORT ?? (await getPort({ host: '127.0.0.1' }));
    server.url = `http://127.0.0.1:${port}`;
    server.databases = isExternal && !('DATABASE_URL' in settings) ? await newDatabases() : undefined;
    server.settings = {
      ...server.databases?.settings,
      // A test's own Chroma has only the default database.
      ...('CHROMA_URL' in settings && { CHROMA_DATABASE: '' }),
      BULKHEAD_HOME: server.home,
      BULKHEAD_BOOTSTRAP_TOKEN: server.bootstrapToken,
      PORT: String(port),
      ...settings,
    };
    server.operator = server.as(server.settings.BULKHEAD_BOOTSTRAP_TOKEN);
    server.nobody = new Caller(server.url, {});
    await server.start();
    return server;
  }

  /** Starts it on the same home and port, until it is ready or has a `recoveryUrl`. Changed settings stay changed. */
  async start(changes = {}) {
    Object.assign(this.settings, changes);
    this.process = spawn(process.execPath, [CLI, 'serve', '--json'], {
      env: { ...cleanEnvironment, ...this.settings },
    });
    for (const stream of [this.process.stdout, this.process.stderr]) {
      stream.on('data', (text) => {
        this.output += text;
        if (process.env.TEST_LOG) appendFileSync(process.env.TEST_LOG, text);
      });
    }
    const ready = await new Promise((resolve, reject) => {
      createInterface({ input: this.process.stdout }).once('line', resolve);
      this.process.once('close', () => reject(new Error(`The server did not start:\n${this.output}`)));
    });
    Object.assign(this, { setupUrl: undefined, recoveryUrl: undefined }, JSON.parse(ready), {
      url: this.url,
    });
  }

  async stop(signal = 'SIGTERM') {
    if (this.process.exitCode !== null || this.process.signalCode !== null) return;
    this.process.kill(signal);
    await once(this.process, 'close');
  }

  async restart(changes = {}) {
    await this.stop();
    await this.start(changes);
  }

  async dispose() {
    await this.stop();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
    await this.databases?.drop();
  }

  /** Another replica of the same deployment, with a home and a port of its own. */
  replica(changes = {}) {
    const { BULKHEAD_HOME, PORT, ...shared } = this.settings;
    return TestServer.start({ ...shared, ...changes });
  }

  as(token) {
    return Object.assign(new Caller(this.url, { authorization: `Bearer ${token}` }), { token });
  }

  /** A new agent's token in a tenant. */
  async agent(slug, terms = {}) {
    const scopes = ['kb:read', 'kb:write', 'memory:read', 'memory:write'];
    const issued = await this.operator.trpc.tokens.create.mutate({
      tenant: slug,
      identity: unique('agent'),
      scopes,
      ...terms,
    });
    return Object.assign(this.as(issued.token), { slug, tokenId: issued.id, identity: issued.identity });
  }

  /** A new tenant, as an agent of it that can read and write. */
  async tenant({ slug = unique('tenant'), ...settings } = {}) {
    await this.operator.trpc.tenants.create.mutate({ slug, name: slug, ...settings });
    return this.agent(slug);
  }

  /** A new person, signed in, with `{ tenant, role }` or `{ deploymentRole }`. */
  async person({ name = unique('person'), ...offer }) {
    const invitations = offer.tenant ? this.operator.trpc.members : this.operator.trpc.users;
    const { url } = await invitations.invite.mutate({ label: name, ...offer });
    const email = `${unique('user')}@example.test`;
    await this.nobody.trpc.links.signUp.mutate({ code: new URL(url).hash.slice(1), name, email, password });
    const person = await this.nobody.signIn(email);
    return Object.assign(person, { name, email, slug: offer.tenant, id: (await person.trpc.me.query()).id });
  }

  cli(caller, args, cwd = undefined) {
    return runCli(args, { BULKHEAD_URL: this.url, BULKHEAD_TOKEN: caller.token }, cwd);
  }

  /** Reads or changes the database behind the server's back. */
  async sql(statement, ...parameters) {
    if (this.settings.DATABASE_URL?.startsWith('postgres'))
      return (await askPostgres(this.settings.DATABASE_URL, forPostgres(statement), parameters)).rows;
    const database = new Sqlite(join(this.home, 'db/bulkhead.db'));
    try {
      const prepared = database.prepare(statement);
      return prepared.reader ? prepared.all(...parameters) : prepared.run(...parameters);
    } finally {
      database.close();
    }
  }
}
