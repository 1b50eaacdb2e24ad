import { partition } from 'es-toolkit';
import { type FileKey, keyOfFile } from '@/server/core/chunk';
import { entryHash } from '@/server/core/ids';
import { log } from '@/server/core/log';
import type { Stamp } from '@/server/core/stamp';
import type { WindowSpec } from '@/server/embedding/embedder';
import { outageOf } from '@/server/outages/outage-of';
import type { FileWriter, ParsedFile, QueuedChunk } from '@/server/store/files';
import { fileDigest } from './file-digest';
import type { ParseTask } from './parse-worker';
import type { ParserGate } from './parser-gate';
import type { Plan } from './plan';
import type { PlannedFile } from './plan-files';
import type { Preparation } from './prepare';
import type { Tally } from './tally';

/** One transaction's worth: other tenants' writes get their turn in between. */
const BATCH = { files: 100, characters: 200_000 };

export interface PushTools {
  /** The branch that the repo follows from now on, if the push says. */
  branch: string | undefined;
  writer: FileWriter;
  window: WindowSpec;
  gate: ParserGate;
  parse(task: ParseTask): Promise<Preparation[]>;
  afterBatch(): Promise<void>;
}

function* inBatches(files: PlannedFile[]): Generator<PlannedFile[]> {
  let batch: PlannedFile[] = [];
  let characters = 0;
  for (const file of files) {
    batch.push(file);
    for (const { sent } of file.pieces)
      characters += typeof sent.content === 'string' ? sent.content.length : 0;
    if (batch.length < BATCH.files && characters < BATCH.characters) continue;
    yield batch;
    batch = [];
    characters = 0;
  }
  if (batch.length > 0) yield batch;
}

/** Carries out a plan in SQL: files, then deletions, then the revision. */
export class PushRun {
  /** The chunks of this push's files that vector search cannot find yet. */
  readonly queued = new Map<number, QueuedChunk>();

  constructor(
    private readonly plan: Plan,
    private readonly stamp: Stamp,
    private readonly tally: Tally,
    private readonly tools: PushTools,
  ) {}

  async run() {
    const { plan, tools } = this;
    const repoBefore = await tools.writer.repo(plan.repoSlug);
    // Each batch is parsed while the one before it is committed.
    let committing = Promise.resolve();
    for (const batch of inBatches(plan.files)) {
      const [parsed] = await Promise.all([this.parse(batch), committing]).catch(async (error) => {
        await committing;
        throw error;
      });
      committing = this.commit(parsed);
      committing.catch(() => {});
    }
    await committing;
    // Deleting last lets a renamed file take over its vectors.
    await this.delete([...plan.tombstones.values()]);
    await this.applyManifest();
    await this.recordRevision(repoBefore);
    await tools.afterBatch();
  }

  private async parse(batch: PlannedFile[]) {
    const { writer, window, gate, parse } = this.tools;
    const plugIns = await gate.choose(batch);
    const stored = await writer.stored(batch);
    const candidates = batch.map((planned) => {
      const file = this.describe(planned, plugIns.get(planned)?.digest);
      return { planned, file, old: stored.get(keyOfFile(file)) };
    });
    const [unchanged, changed] = partition(
      candidates,
      ({ planned, file, old }) => !planned.spoiled && old?.digest === file.digest,
    );
    const gated = await gate.run(
      changed.map(({ planned }) => planned),
      plugIns,
    );
    const files = gated.map(({ file }) => file);
    const prepared = files.length > 0 ? await parse({ files, tenantId: this.stamp.tenantId, window }) : [];
    return {
      unchanged,
      changed: changed.map((candidate, at) => {
        const preparation = prepared[at] as Preparation;
        const error = gated[at]?.error;
        return { ...candidate, ...preparation, ...(error && { errors: [error] }) };
      }),
    };
  }

  private describe(
    { repoSlug, sourcePath, pieces }: PlannedFile,
    parserDigest: string | undefined,
  ): Omit<ParsedFile, 'chunks'> {
    const { plan, tools } = this;
    const allRecords = pieces.length > 0 && pieces.every(({ form }) => form === 'record');
    const batchRevision = allRecords ? plan.headRevision : null;
    const addsTo = plan.tombstones.has(keyOfFile({ repoSlug, sourcePath })) ? null : batchRevision;
    const hashes = pieces.map(({ sent }) => entryHash(sent));
    const digest = fileDigest({ window: tools.window, parserDigest, batchRevision, addsTo }, hashes);
    return { repoSlug, sourcePath, digest, addsTo, batchRevision, parserDigest };
  }

  private async commit({ unchanged, changed }: Awaited<ReturnType<PushRun['parse']>>) {
    const { tally, tools } = this;
    const { report } = tally;
    for (const { errors, warnings } of changed) {
      for (const error of errors) tally.fail(error);
      for (const warning of warnings) tally.warn(warning);
    }
    const good = changed.filter(({ planned, errors }) => !planned.spoiled && errors.length === 0);
    const files = good.map(({ file, chunks }) => ({ ...file, chunks }));
    const { queued, overQuota } =
      files.length > 0 ? await tools.writer.replace(this.stamp, files) : { queued: [], overQuota: [] };

    for (const { file, quota } of overQuota) {
      const message = `${file.sourcePath} was not stored: the tenant's quota is ${quota}.`;
      tally.fail({ code: 'KB_QUOTA_EXCEEDED', message, details: { sourcePath: file.sourcePath } });
    }
    for (const file of files.filter((file) => !overQuota.some((refused) => refused.file === file))) {
      report.changedFiles += 1;
      report.ingested += file.chunks.length;
    }
    for (const { planned, file, old } of unchanged) {
      report.ingested += file.addsTo ? planned.pieces.length : (old?.chunkCount ?? 0);
    }
    report.seenFiles += unchanged.length + changed.length;

    const known = [...unchanged, ...good].filter(({ old }) => old).map(({ file }) => file);
    for (const chunk of [...(await tools.writer.resumeIndexing(known)), ...queued]) {
      this.queued.set(chunk.seq, chunk);
      const { from = chunk.seq, to = chunk.seq } = report.backlog ?? {};
      report.backlog = { from: Math.min(from, chunk.seq), to: Math.max(to, chunk.seq) };
    }
    await tools.afterBatch();
  }

  /** Spares the paths that this push names in `files`: each has been replaced, or must keep its old version. */
  private async delete(files: FileKey[]) {
    const pushed = new Set(this.plan.files.map(keyOfFile));
    const doomed = files.filter((file) => !pushed.has(keyOfFile(file)));
    for (let at = 0; at < doomed.length; at += BATCH.files) {
      this.tally.report.deleted += await this.tools.writer.remove(doomed.slice(at, at + BATCH.files));
    }
  }

  private async applyManifest() {
    const { manifest } = this.plan;
    if (!manifest) return;
    try {
      const stored = await this.tools.writer.filesOf(manifest.repoSlug);
      await this.delete(stored.filter(({ sourcePath }) => !manifest.paths.has(sourcePath)));
    } catch (err) {
      if (outageOf(err)) throw err;
      log.error({ err }, 'A manifest could not be applied');
      const message = 'The manifest could not be applied, so unlisted paths may remain. Push again.';
      this.tally.fail({ code: 'KB_TENANT_MANIFEST_WRITE_FAILED', message });
    }
  }

  /** A repo stands at a revision only if all of the push landed. */
  private async recordRevision(
    before: { headRevision: string | null; needsResync: boolean; branch: string | null } | null,
  ) {
    const { repoSlug, baseRevision, headRevision, manifest } = this.plan;
    const {
      headRevision: storedHead = null,
      needsResync: wasBehind = false,
      branch: storedBranch = null,
    } = before ?? {};
    const isFullSync = manifest?.repoSlug === repoSlug;
    const missedAPush =
      !isFullSync && !!baseRevision && !!storedHead && ![baseRevision, headRevision].includes(storedHead);
    if (missedAPush) {
      this.tally.warn({
        code: 'KB_BASE_REVISION_MISMATCH',
        message: `This push builds on ${baseRevision}, but ${repoSlug} stood at ${storedHead}. Push the whole repo again.`,
        details: { repoSlug, baseRevision, storedRevision: storedHead },
      });
    }
    const isClean = this.tally.report.errorCount === 0;
    const after = {
      headRevision: isClean && (headRevision || isFullSync) ? headRevision : storedHead,
      branch: (isFullSync && this.tools.branch) || storedBranch,
      needsResync: missedAPush || (wasBehind && !(isClean && isFullSync)),
    };
    if (
      after.headRevision !== storedHead ||
      after.needsResync !== wasBehind ||
      after.branch !== storedBranch
    ) {
      await this.tools.writer.setRevision(repoSlug, after);
    }
  }
}
