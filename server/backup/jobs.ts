import { throttle } from 'es-toolkit';
import { messageOf, Refusal } from '@/server/core/errors';
import type { DeploymentGrant } from '@/server/core/grant';
import { randomId } from '@/server/core/ids';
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

const ONE_AT_A_TIME = 'a job';

type Work<Result> = (run: JobRun<Result>) => Promise<Result>;

/**
 * Runs long work one job at a time in the whole deployment, so that no backup is pruned or erased while another job
 * reads it. Whoever runs a job holds the lock of its id, so one without a holder has been cut off.
 */
export class JobRunner {
  private readonly stopper = new AbortController();
  private readonly underWay = new Set<Promise<unknown>>();
  readonly stopping = this.stopper.signal;
  onFinished = () => {};

  constructor(private readonly store: Store) {}

  /** `finished` never rejects: a failure is on the job. */
  start<Result>(grant: DeploymentGrant, kind: JobKind, request: object, work: Work<Result>) {
    const id = randomId('job');
    const started = Promise.withResolvers<{ job: Job; finished: Promise<Job> }>();
    const begin = async (lost: AbortSignal) => {
      const job = await this.store.jobs(grant).begin(id, kind, request);
      const finished = this.run(grant, job, work, lost);
      started.resolve({ job, finished });
      await finished;
    };
    this.track(this.store.locks.take(id, begin)).catch(started.reject);
    return started.promise;
  }

  /** Takes over a job if it has been cut off, without waiting for its end. Without `work`, marks it as failed. */
  adopt<Result>(grant: DeploymentGrant, { id }: Job, work?: Work<Result>) {
    const jobs = this.store.jobs(grant);
    const adopted = Promise.withResolvers<void>();
    const takeOver = async (lost: AbortSignal) => {
      const job = await jobs.get(id);
      if (job.status !== 'running') return;
      if (!work) {
        const error = 'The server stopped before it was done.';
        return jobs.update(id, { status: 'failed', error, finishedAt: new Date() });
      }
      adopted.resolve();
      return this.run(grant, job, work, lost);
    };
    this.track(this.store.locks.tryTake(id, takeOver)).then(() => adopted.resolve(), adopted.reject);
    return adopted.promise;
  }

  /** For short work that must not overlap a job. */
  between<Result>(work: (lost: AbortSignal) => Promise<Result>) {
    return this.track(this.store.locks.take(ONE_AT_A_TIME, work, this.stopping));
  }

  async stop() {
    this.stopper.abort(new Refusal('SERVICE_UNAVAILABLE', 'The server is stopping.'));
    await Promise.allSettled(this.underWay);
  }

  private track<Result>(work: Promise<Result>) {
    this.underWay.add(work);
    return work.finally(() => this.underWay.delete(work));
  }

  /** A job that is cut off stays marked as running, for this process or another to adopt. */
  private run<Result>(grant: DeploymentGrant, job: Job, work: Work<Result>, lost: AbortSignal): Promise<Job> {
    return this.between((turnLost) =>
      this.perform(grant, job, work, AbortSignal.any([this.stopping, lost, turnLost])),
    ).catch((error) => ({ ...job, error: messageOf(error) }));
  }

  private async perform<Result>(grant: DeploymentGrant, job: Job, work: Work<Result>, cutOff: AbortSignal) {
    const jobs = this.store.jobs(grant);
    const update = (changes: Partial<Job>) => jobs.update(job.id, changes);
    const save = throttle(
      (state: ProgressState) => void jobs.noteProgress(job.id, state).catch(() => {}),
      PROGRESS_SAVE_MS,
    );
    const progress = new Progress(save, cutOff);
    const checkpoint = (result: Result, pausedTenantId: string | null) => {
      cutOff.throwIfAborted();
      return update({ result: JSON.stringify(result), pausedTenantId });
    };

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
      if (!(err instanceof Refusal) && !cutOff.aborted)
        log.error({ err, job: job.id }, `A ${job.kind} failed`);
      outcome = { status: 'failed', error: messageOf(err).slice(0, 1000) };
    }
    save.cancel();
    if (outcome.status === 'failed') cutOff.throwIfAborted();
    const ended = { ...progress.state, ...outcome, pausedTenantId: null, finishedAt: new Date() };
    return update(ended)
      .catch((err) => {
        log.error({ err, job: job.id }, "A job's outcome was not saved");
        return { ...job, ...ended };
      })
      .finally(this.onFinished);
  }
}
