import { setTimeout as sleep } from 'node:timers/promises';
import { marksIn } from './content';
import { doorsOf, send } from './doors';

const RECONNECT_MS = { first: 50, longest: 2000 };
const DEFAULT_RETRY_SECONDS = 5;
const SLOW_OPERATIONS = ['backups.create', 'audit.verify'];

/** A push that reports only this has stored everything. */
const isLateVector = ({ code }) => code === 'KB_VECTOR_EMBED_FAILED';

const isAnswer = ({ status, value }) => status === 200 && value && (value.errors ?? []).every(isLateVector);

/** A definite no, which is as good as an answer. Repeated bad credentials get a 429 in place of the 401. */
function refusalIn({ status, isToolError, message = '' }) {
  if (status === 404 || (isToolError && message.startsWith('No such '))) return 'not found';
  if (status === 401 || (status === 429 && message.includes('failed authentications'))) return 'unauthorized';
}

/** Why a caller could not act on this failure, if so. An MCP tool's failure has only its text. */
function flawIn({ status, hasHung, isToolError, retryAfter, message }) {
  if (hasHung) return 'got no answer';
  if (!status) return undefined;
  if (isToolError) return /try again/i.test(message) ? undefined : 'failed without saying to try again';
  if (status !== 503 && status !== 429) return `failed with ${status}`;
  if (!(retryAfter > 0)) return `got ${status} without Retry-After`;
  if (!/\w+ \w+ \w+/.test(message ?? '')) return `got ${status} without a cause`;
}

/** Calls the deployment as its users do, and judges what every attempt must satisfy, whatever it asks. */
export class Client {
  counts = { answered: 0, abandoned: 0, attempts: 0, errors: 0, brokenConnections: 0, slowestMs: 0 };
  byOperation = {};
  byDoor = {};
  /** Ends all retrying. */
  isGivingUp = false;

  constructor(private readonly run) {}

  /**
   * Gives `{ value }` or `{ refusal }`, with the times between which it was read, or nothing if the caller gave up.
   * Each attempt goes to any replica, unless `node` names one.
   */
  async call({ random, node, retries = true, mayBeRefused, onWait }, agent, operation, input = {}) {
    const door = random.oneOf(doorsOf(operation));
    for (let tries = 1; ; tries++) {
      const target = node ?? random.oneOf(this.run.deployment.nodes);
      const outcome = await this.attempt(target, door, agent, operation, input);
      const { refusal, value, from, to, status, retryAfter } = outcome;
      if (refusal && refusal !== mayBeRefused) {
        this.run.verdict.fail('durability', `${agent.label}: ${operation} was refused: ${outcome.message}`);
        return undefined;
      }
      if (refusal || isAnswer(outcome)) {
        this.counts.answered += 1;
        this.byOperation[operation] = (this.byOperation[operation] ?? 0) + 1;
        this.byDoor[door] = (this.byDoor[door] ?? 0) + 1;
        return { ...(refusal ? { refusal } : { value }), from, to, tries, where: `${target.name}, ${door}` };
      }
      if (!retries || this.isGivingUp) {
        this.counts.abandoned += 1;
        return undefined;
      }
      if (status || tries > 1) onWait?.();
      const backOffMs = Math.min(RECONNECT_MS.first * 2 ** (tries - 1), RECONNECT_MS.longest);
      await sleep(status ? (retryAfter || DEFAULT_RETRY_SECONDS) * 1000 : backOffMs);
    }
  }

  private async attempt(node, door, agent, operation, input) {
    const { verdict, outages, patience } = this.run;
    const isSlow = SLOW_OPERATIONS.includes(operation);
    const from = performance.now();
    const deadlineMs = isSlow ? patience.jobMs : patience.answerMs;
    const sent = await send({ url: node.url, door, token: agent.token, operation, input, deadlineMs });
    const outcome = { ...sent, refusal: refusalIn(sent), node, operation, from, to: performance.now() };
    this.counts.attempts += 1;
    if (!isSlow) this.counts.slowestMs = Math.max(this.counts.slowestMs, Math.round(outcome.to - from));

    const what = `${agent.label}: ${operation} (${node.name}, ${door})`;
    if (outcome.status) {
      const foreign = marksIn(outcome.raw).find((mark) => !agent.reads.includes(mark));
      verdict.check('isolation', !foreign, () => `${what} was shown content of ${foreign}`);
    }
    if (outcome.refusal || isAnswer(outcome)) return outcome;

    this.counts[outcome.status ? 'errors' : 'brokenConnections'] += 1;
    const isExcused = outages.excuse(outcome);
    const flaw = flawIn(outcome) ?? (isExcused ? undefined : 'failed, and no fault accounts for it');
    const said = outcome.message ?? JSON.stringify(outcome.value?.errors) ?? outcome.raw;
    verdict.check('failures', !flaw, () => `${what} ${flaw}: ${said}`);
    return outcome;
  }
}
