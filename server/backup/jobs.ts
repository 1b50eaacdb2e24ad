import { throttle } from 'es-toolkit';
import pLimit from 'p-limit';
import { messageOf, Refusal } from '@/server/core/errors';
import type { DeploymentGrant } from '@/server/core/grant';
import { log } from '@/server/core/log';
import type { Job, JobKind } from '@/server/store/jobs';
import type { Store } from '@/server/store/store';
import { Progress, type ProgressState } from './progress';

export interface JobRun<Result> {
  id: string;
  grant: DeploymentGrant;
  progress: Progress;
  /** The last checkpoint, when the job is being finished after a crash. */
  earlier: Result | undefined;
  /** Saves what has been done, and whose writes wait from now on. */
  checkpoint(result: Result, pausedTenantId: string | null): Promise<unknown>;
}

const PROGRESS_SAVE_MS = 300;

/** Runs long work one job at a time, so that no backup is pruned or erased while another job reads it. */
export class JobRunner {
  private readonly inTurn = pLimit(1);
  private readonly stopper = new AbortController();
  readonly stopping = this.stopper.signal;
  onFinished = () => {};

  constructor(private readonly store: Store) {}

  /** `finished` never rejects: a failure is on the job. */
  async start<Result>(
    grant: DeploymentGrant,
    kind: JobKind,
    request: object,
    work: (run: JobRun<Result>) => Promise<Result>,
  ) {
    const job = await this.store.jobs(grant).begin(kind, request);
    return { job, finished: this.resume(grant, job, work) };
  }

  resume<Result>(
    grant: DeploymentGrant,
    job: Job,
    work: (run: JobRun<Result>) => Promise<Result>,
  ): Promise<Job> {
    const update = (changes: Partial<Job>) => this.store.jobs(grant).update(job.id, changes);
    const save = throttle((state: ProgressState) => void update(state).catch(() => {}), PROGRESS_SAVE_MS);
    const progress = new Progress(save, this.stopping);
    const checkpoint = (result: Result, pausedTenantId: string | null) =>
      update({ result: JSON.stringify(result), pausedTenantId });

    return this.inTurn(async () => {
      let outcome: Partial<Job>;
      try {
        progress.advance(0);
        const result = await work({
          id: job.id,
          grant,
          progress,
          checkpoint,
          earlier: job.result ? JSON.parse(job.result) : undefined,
        });
        outcome = {
          status: 'succeeded',
          result: JSON.stringify(result),
          step: 'Done',
          done: progress.state.total,
        };
      } catch (err) {
        if (!(err instanceof Refusal) && !this.stopping.aborted)
          log.error({ err, job: job.id }, `A ${job.kind} failed`);
        outcome = { status: 'failed', error: messageOf(err).slice(0, 1000) };
      }
      save.cancel();
      // Left as running, for the next start to finish or to mark.
      if (outcome.status === 'failed' && this.stopping.aborted) return job;
      const ended = { ...progress.state, ...outcome, pausedTenantId: null, finishedAt: new Date() };
      return update(ended)
        .catch((err) => {
          log.error({ err, job: job.id }, "A job's outcome was not saved");
          return { ...job, ...ended };
        })
        .finally(this.onFinished);
    });
  }

  /** For short work that must not overlap a job. */
  between<Result>(work: () => Promise<Result>) {
    return this.inTurn(work);
  }

  async stop() {
    this.stopper.abort(new Refusal('SERVICE_UNAVAILABLE', 'The server is stopping.'));
    await this.inTurn(() => {});
  }
}
