import { sumBy } from 'es-toolkit';
import type { Visibility } from '@/server/core/access';
import { keyOfFile } from '@/server/core/chunk';
import { Refusal } from '@/server/core/errors';
import type { GrantedScope, TenantGrant } from '@/server/core/grant';
import { randomId } from '@/server/core/ids';
import { log } from '@/server/core/log';
import { deriveStamp, type Stamp } from '@/server/core/stamp';
import { workerPool } from '@/server/core/workers';
import type { Embedder } from '@/server/embedding/embedder';
import type { KeywordIndex } from '@/server/indexes/keyword-index';
import { outageOf } from '@/server/outages/outage-of';
import type { Parsers } from '@/server/parsers/parsers';
import type { QueuedChunk } from '@/server/store/files';
import type { Store } from '@/server/store/store';
import { judgeClaims } from './claims';
import { type Envelope, entriesOf, skippedBySender } from './envelope';
import { heldDeletions } from './held-deletions';
import type { Indexer } from './indexer';
import type { ParseTask } from './parse-worker';
import { openGate } from './parser-gate';
import { planPush } from './plan';
import type { Preparation } from './prepare';
import { PushRun } from './push-run';
import { compareRepo, type SyncRequest, Syncs, type SyncTerms } from './sync';
import { Tally } from './tally';

interface Parts {
  store: Store;
  embedder: Embedder;
  keywords: KeywordIndex;
  indexer: Indexer;
  parsers: Parsers;
}

const NOTHING_TO_EMBED = { pending: 0, embeddingsNeeded: 0, embeddingsGenerated: 0 };

const turnOf = (scope: GrantedScope, repoSlug: string) => `${scope.id} ${repoSlug}`;

/** Takes pushes: judges their claims, commits their files, and waits a while for their vectors. */
export function createIngest({ store, embedder, keywords, indexer, parsers }: Parts) {
  const workers = workerPool<ParseTask, Preparation[]>('parse-worker', 'awaited');
  const gateFor = (grant: TenantGrant, stamp: Stamp) => openGate(store, parsers, grant, stamp);
  // Pushes to one repo take turns, so that two that overlap cannot leave a mix.
  const { locks } = store;
  const syncs = new Syncs(store.notes);

  async function awaitVectors(
    scope: GrantedScope,
    queued: Map<number, QueuedChunk>,
    tally: Tally,
    waitMs: number,
  ) {
    const range = tally.report.backlog;
    if (!range) return NOTHING_TO_EMBED;
    await indexer.waitFor(scope, range, waitMs);
    const backlog = store.backlog(scope);
    const [unindexed, stoppedBecause] = [
      await backlog.unindexed(range.from, range.to),
      await backlog.error(),
    ];
    const left = unindexed.flatMap(({ seq, error }) => {
      const chunk = queued.get(seq);
      return chunk ? [{ ...chunk, cause: error ?? stoppedBecause }] : [];
    });
    const failed = left.filter(({ cause }) => cause);
    for (const [first, ...others] of Map.groupBy(failed, ({ file }) => keyOfFile(file)).values()) {
      if (!first) continue;
      tally.fail({
        code: 'KB_VECTOR_EMBED_FAILED',
        message: `${first.file.sourcePath} is stored and found by keyword, but not yet by meaning. ${first.cause} It will be retried.`,
        details: {
          repoSlug: first.file.repoSlug,
          sourcePath: first.file.sourcePath,
          chunks: others.length + 1,
        },
      });
    }
    const needing = (chunks: Iterable<QueuedChunk>) =>
      [...chunks].filter((chunk) => chunk.needsEmbedding).length;
    const embeddingsNeeded = needing(queued.values());
    return { pending: left.length, embeddingsNeeded, embeddingsGenerated: embeddingsNeeded - needing(left) };
  }

  async function push(
    pushId: string,
    grant: TenantGrant,
    envelope: Envelope,
    { waitMs, ...terms }: SyncTerms & { waitMs: number },
  ) {
    const startedAt = performance.now();
    const tally = new Tally();
    const { report } = tally;
    const stamp = deriveStamp(grant, envelope.visibility);
    const entries = entriesOf(envelope);

    const { spoofs, rejection, warnings } = judgeClaims(grant, stamp, envelope, entries);
    if (spoofs.length > 0) await store.recordSpoofs(grant, spoofs);
    store.activity.count(grant, { pushes: 1, spoofs: sumBy(spoofs, ({ count }) => count) });
    if (rejection) tally.fail(rejection);
    for (const warning of [...warnings, ...skippedBySender(envelope)]) tally.warn(warning);
    const plan = rejection ? undefined : planPush(grant, stamp, envelope, entries, tally.fail);
    report.totalFiles = plan?.files.length ?? entries.length;

    const writer = await store.files(grant, stamp.visibility);
    const { scope } = writer;
    const history = await store
      .pushes(grant)
      .begin(pushId, scope, plan?.repoSlug ?? '', plan?.headRevision ?? null, report);
    let vectors = NOTHING_TO_EMBED;
    let finished = false;
    let outage: Refusal | undefined;
    try {
      if (plan) {
        let turnLost: AbortSignal | undefined;
        const run = new PushRun(plan, stamp, tally, {
          writer,
          branch: terms.branch,
          window: embedder.window(),
          gate: gateFor(grant, stamp),
          parse: (task) => workers.run(task),
          async afterBatch() {
            turnLost?.throwIfAborted();
            await indexer.retryNow(scope);
            await keywords.catchUp(scope);
            if (report.seenFiles < report.totalFiles) await history.save('running', report);
          },
        });
        const obstacle = await locks.take(turnOf(scope, plan.repoSlug), async (lost) => {
          turnLost = lost;
          const found =
            (await heldDeletions(writer, plan, terms)) ??
            (await syncs.admit(turnOf(scope, plan.repoSlug), terms.syncId));
          return found ?? (await run.run());
        });
        if (obstacle) tally.fail(obstacle);
        vectors = await awaitVectors(scope, run.queued, tally, waitMs);
        finished = !obstacle;
      }
    } catch (err) {
      outage = outageOf(err);
      const refusal = err instanceof Refusal ? err : outage;
      if (!refusal) log.error({ err, requestId: grant.request.id }, 'A push failed');
      const cause = refusal?.message ?? `The server failed (request ${grant.request.id}).`;
      tally.fail({
        code: 'KB_INGEST_FAILED',
        message: `${cause} Each file is wholly old or wholly new: push again.`,
      });
    }
    await history.save(
      !finished ? 'failed' : report.errorCount > 0 ? 'completed_with_errors' : 'completed',
      report,
    );
    // An outage fails the whole request, so that any client knows to send it again.
    if (outage) throw outage;
    const durationMs = Math.round(performance.now() - startedAt);
    return { ...report, ...vectors, pushId, tenantId: stamp.tenantId, durationMs };
  }

  async function removeRepo(grant: TenantGrant, repoSlug: string, visibility: Visibility) {
    const writer = await store.files(grant, visibility);
    const removed = await locks.take(turnOf(writer.scope, repoSlug), async () => {
      await syncs.admit(turnOf(writer.scope, repoSlug), undefined);
      return writer.removeRepo(repoSlug);
    });
    await indexer.retryNow(writer.scope);
    await keywords.catchUp(writer.scope);
    return removed;
  }

  /** Says what a client has to send to make a repo match its list, and makes that client's push the one that counts. */
  async function planSync(grant: TenantGrant, request: SyncRequest) {
    const stamp = deriveStamp(grant, request.visibility);
    const { spoofs, rejection } = judgeClaims(grant, stamp, { repoSlug: request.repoSlug }, []);
    if (spoofs.length > 0) await store.recordSpoofs(grant, spoofs);
    if (rejection) throw new Refusal('FORBIDDEN', rejection.message);
    const writer = await store.files(grant, stamp.visibility);
    const key = turnOf(writer.scope, request.repoSlug);
    return locks.take(key, async () => {
      const difference = await compareRepo(writer, gateFor(grant, stamp), embedder.window(), request);
      const goesAhead = !request.dryRun && difference.obstacle === null;
      return { ...difference, tenantId: grant.tenantId, syncId: goesAhead ? await syncs.begin(key) : null };
    });
  }

  return {
    /** The lock of its id shows every replica that the push is alive. */
    push(grant: TenantGrant, envelope: Envelope, terms: SyncTerms & { waitMs: number }) {
      const id = randomId('push');
      return locks.take(id, () => push(id, grant, envelope, terms));
    },
    planSync,
    removeRepo,
    close: () => workers.destroy(),
  };
}
