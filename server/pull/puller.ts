import { createHmac, randomBytes } from 'node:crypto';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import type { IncomingHttpHeaders } from 'node:http';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { counted } from '@/server/core/counted';
import { badField, messageOf } from '@/server/core/errors';
import type { TenantGrant } from '@/server/core/grant';
import { isSameSecret } from '@/server/core/ids';
import { log } from '@/server/core/log';
import { CLI_FILE } from '@/server/core/package-files';
import type { Sealer } from '@/server/core/sealed';
import type { Settings } from '@/server/core/settings';
import { MINUTE_MS } from '@/server/core/time';
import { Turns } from '@/server/core/turns';
import type { Remote, RemoteTerms } from '@/server/store/remotes';
import type { Store } from '@/server/store/store';
import type { TokenDigest } from '@/server/store/tokens';
import { bareEnvironment, fetchBranch, type GitLogin, run } from './fetch';

interface Parts {
  settings: Settings;
  store: Store;
  sealer: Sealer;
  backgroundGrant(tenantId: string): TenantGrant;
}

interface Secrets {
  token: string;
  webhookSecret: string;
  login?: GitLogin | undefined;
}

const LONGEST_PULL_MS = 15 * MINUTE_MS;
const PULLS_AT_ONCE = 2;

/** Pulls tenants' git remotes. The files go in through the CLI and the public door, as any push does. */
export function createPuller({ settings, store, sealer, backgroundGrant }: Parts) {
  const [perTenant, inLane] = [new Turns(), pLimit(PULLS_AT_ONCE)];
  const waiting = new Map<string, { confirmDeletions: boolean }>();
  const underWay = new Set<Promise<unknown>>();
  const stopping = new AbortController();

  function requireAllowed(url: string) {
    const { host } = new URL(url);
    if (!settings.gitHosts.includes(host))
      throw badField(
        'url',
        `url: an operator has not allowed ${host}; that takes BULKHEAD_GIT_HOSTS`,
        'FORBIDDEN',
      );
  }

  async function fetchAndPush(
    { url, branch, repoSlug, sealed }: Remote,
    folder: string,
    confirmDeletions: boolean,
  ) {
    requireAllowed(url);
    const { token, login } = await sealer.open<Secrets>(sealed);
    const signal = AbortSignal.any([stopping.signal, AbortSignal.timeout(LONGEST_PULL_MS)]);
    await fetchBranch(folder, url, branch, login, signal);
    const flags = [
      `--repo=${repoSlug}`,
      `--branch=${branch}`,
      '--switch-branch',
      '--commit=FETCH_HEAD',
      '--no-wait',
      '--json',
      ...(confirmDeletions ? ['--confirm-deletions'] : []),
    ];
    const env = { ...bareEnvironment(folder), BULKHEAD_URL: settings.ownUrl, BULKHEAD_TOKEN: token };
    const { stdout } = await run(process.execPath, [CLI_FILE, 'push', ...flags], {
      cwd: folder,
      env,
      signal,
      maxBuffer: 2 ** 26,
    }).catch((failure) => failure);
    const {
      revision = null,
      error,
      errors = [],
    } = JSON.parse(stdout || '{"error": "The push was cut off."}');
    // Operators read this, so it names no path. The tenant's push history does.
    const failed =
      errors.length > 0
        ? `${counted(errors.length, 'file or step', 'files or steps')} failed (${errors[0].code}): see the push history.`
        : null;
    return {
      revision,
      error:
        error
          ?.replace(/ Nothing was changed\..*/s, ' Nothing was changed.')
          .replace(/^Command failed.*/s, 'The commit cannot be read.') ?? failed,
    };
  }

  async function pull(tenantId: string, id: string) {
    const { confirmDeletions = false } = waiting.get(id) ?? {};
    waiting.delete(id);
    const remotes = store.remotes(backgroundGrant(tenantId));
    const remote = await remotes.get(id).catch(() => undefined);
    if (!remote || stopping.signal.aborted || (await store.credentials.tenant(tenantId))?.status !== 'active')
      return;
    await mkdir(join(settings.home, 'scratch'), { recursive: true, mode: 0o700 });
    const folder = await mkdtemp(join(settings.home, 'scratch/pull-'));
    const outcome = await fetchAndPush(remote, folder, confirmDeletions).catch((error) => ({
      revision: null,
      error: messageOf(error),
    }));
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    if (!stopping.signal.aborted) await remotes.notePull(id, outcome);
  }

  /** Requests that arrive while one is waiting share it, so a flood of webhooks costs two pulls. */
  function request(tenantId: string, id: string, confirmDeletions = false) {
    const isWaiting = waiting.has(id);
    waiting.set(id, { confirmDeletions: confirmDeletions || (waiting.get(id)?.confirmDeletions ?? false) });
    if (isWaiting) return;
    const work: Promise<unknown> = store.locks
      .take(id, () => perTenant.take(tenantId, () => inLane(() => pull(tenantId, id))), stopping.signal)
      .catch((err) => {
        waiting.delete(id);
        if (!stopping.signal.aborted) log.error({ err, tenantId }, 'A pull failed');
      })
      .finally(() => underWay.delete(work));
    underWay.add(work);
  }

  return {
    request,
    /** Which of these remotes any replica is pulling, or is about to. */
    pullingAmong: (remotes: { id: string }[]) => store.locks.heldAmong(remotes.map(({ id }) => id)),

    async add(
      grant: TenantGrant,
      terms: RemoteTerms,
      login: GitLogin | undefined,
      { token, digest }: { token: string; digest: TokenDigest },
    ) {
      requireAllowed(terms.url);
      const webhookSecret = randomBytes(24).toString('hex');
      const remote = await store
        .remotes(grant)
        .create(terms, await sealer.seal({ token, webhookSecret, login } satisfies Secrets), digest);
      request(grant.tenantId, remote.id);
      return { ...remote, webhookSecret };
    },

    /** Takes the signature of GitHub, Gitea and Bitbucket, or GitLab's secret token. False for an unknown remote too. */
    async takeWebhook(id: string, { body, headers }: { body: string; headers: IncomingHttpHeaders }) {
      const tenantId = await store.allRemotes().tenantOf(id);
      if (!tenantId) return false;
      const { sealed } = await store.remotes(backgroundGrant(tenantId)).get(id);
      const secret = (await sealer.open<Secrets>(sealed).catch(() => undefined))?.webhookSecret;
      if (!secret) return false;
      const signature = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
      if (
        !isSameSecret(String(headers['x-hub-signature-256'] ?? headers['x-hub-signature']), signature) &&
        !isSameSecret(String(headers['x-gitlab-token']), secret)
      )
        return false;
      request(tenantId, id);
      return true;
    },

    async pullWhatIsDue() {
      const due = async () =>
        (await store.allRemotes().scheduled()).filter(({ pulledAt, createdAt, everyMinutes }) =>
          // The first pull is the adder's to start, unless it was cut off.
          pulledAt
            ? Date.now() - +pulledAt >= (everyMinutes ?? 0) * MINUTE_MS
            : Date.now() - +createdAt >= MINUTE_MS,
        );
      const ids = (await due()).map(({ id }) => id);
      const pulling = await store.locks.heldAmong(ids);
      // Read again, for a pull that ended before the locks were looked at.
      for (const { id, tenantId } of await due())
        if (ids.includes(id) && !pulling.has(id)) request(tenantId, id);
    },

    async stop() {
      stopping.abort();
      await Promise.all(underWay);
    },
  };
}
