import { setTimeout as sleep } from 'node:timers/promises';
import {
  AdminClient,
  ChromaClient,
  ChromaConnectionError,
  ChromaForbiddenError,
  ChromaNotFoundError,
  ChromaQuotaExceededError,
  ChromaRateLimitError,
  ChromaServerError,
  ChromaUnauthorizedError,
  ChromaUniqueError,
} from 'chromadb';
import pLimit, { type LimitFunction } from 'p-limit';
import { DeadlinePassed, withDeadline } from '@/server/core/deadline';
import { messageOf } from '@/server/core/errors';
import { Outage } from '@/server/core/outage';
import type { Settings } from '@/server/core/settings';
import { StallGuard } from '@/server/core/stall-guard';
import { type ChromaAddress, type Nearest, type NearestQuery, postQuery } from './chroma-query';

/** The collection that SQL names for a scope is not in Chroma. */
export class VectorsLost extends Outage {
  constructor() {
    super('chroma', 'The vector index is being rebuilt. Try again shortly.');
  }
}

const DEADLINE_MS = { probe: 3000, catalogue: 15_000, records: 60_000 };
const BACK_OFF_MS = { first: 25, longest: 1000, inAllForCollisions: 5000 };

type Preflight = Awaited<ReturnType<ChromaClient['getPreflightChecks']>>;
type Work<Result> = (client: ChromaClient) => Promise<Result>;

interface SearchCalls {
  open(): Promise<{ id: string }>;
  nearest(collectionId: string, query: NearestQuery): Promise<Nearest>;
}

/** The library takes a signal for a whole client only, so each call has its own. They share what Chroma said of itself. */
class OneCallClient extends ChromaClient {
  constructor(
    address: ConstructorParameters<typeof ChromaClient>[0],
    private readonly known: { preflight?: Preflight },
  ) {
    super(address);
  }

  override async getPreflightChecks() {
    this.known.preflight ??= await super.getPreflightChecks();
    return this.known.preflight;
  }
}

/** Never in Chroma's own words, which can quote a record. */
function explain(error: unknown): Outage {
  if (error instanceof Outage) return error;
  if (error instanceof ChromaNotFoundError) return new VectorsLost();
  const outage = (fault: string) => new Outage('chroma', `The vector index (Chroma) ${fault}.`, error);
  if (error instanceof DeadlinePassed) return outage('did not answer in time');
  if (error instanceof ChromaConnectionError) return outage('cannot be reached');
  if (error instanceof ChromaUnauthorizedError || error instanceof ChromaForbiddenError)
    return outage("refuses the server's token");
  if (error instanceof ChromaQuotaExceededError) return outage('refused a request that is over its quota');
  return outage('answered with an error');
}

/** Every call to Chroma: with its credential, within its limit of calls at once, and by a deadline. */
export class ChromaConnection {
  private readonly address: ChromaAddress;
  private readonly known: { preflight?: Preflight } = {};
  private readonly lanes = new Map<string, { inTurn: LimitFunction; calls: number }>();
  private readonly searches = new StallGuard();

  constructor(
    url: string,
    private readonly settings: Settings['chroma'],
    private readonly onFailedWrite: (error: unknown) => void = () => {},
  ) {
    const { hostname: host, port, protocol } = new URL(url);
    const { token, tokenHeader, tenant, database } = settings;
    const ssl = protocol === 'https:';
    const proof = tokenHeader === 'authorization' ? `Bearer ${token}` : token;
    const headers = token && proof ? { [tokenHeader]: proof } : {};
    this.address = { host, port: Number(port || (ssl ? 443 : 80)), ssl, headers, tenant, database };
  }

  /** Runs all of one search's calls under one deadline. */
  search<Result>(collection: string, work: (calls: SearchCalls) => Promise<Result>) {
    const lane = `read ${collection}`;
    const callsUntil = (signal: AbortSignal): SearchCalls => ({
      open: () => this.send(lane, (client) => client.getCollection({ name: collection }), signal),
      // After a failure the library asks again, and tells what is wrong.
      nearest: async (id, query) =>
        (await this.inLane(lane, () => postQuery(this.address, id, query, signal))) ??
        this.send(lane, (client) => client.collection(id).query(query), signal),
    });
    return this.explained(this.searches.run((signal) => work(callsUntil(signal))));
  }

  read<Result>(collection: string, work: Work<Result>) {
    return this.watched(this.within(DEADLINE_MS.records, `read ${collection}`, work));
  }

  write<Result>(collection: string, work: Work<Result>) {
    return this.watched(this.within(DEADLINE_MS.records, `write ${collection}`, work));
  }

  /** For calls that list or open collections. */
  catalogue<Result>(work: Work<Result>) {
    return this.watched(this.within(DEADLINE_MS.catalogue, 'catalogue', work));
  }

  /** Unlike a heartbeat, this needs the token. */
  async probe() {
    await this.within(DEADLINE_MS.probe, 'probe', (client) => client.listCollections({ limit: 1 }));
  }

  createDatabase() {
    return this.administer(async (admin, database) => {
      await admin.createDatabase(database).catch((error) => {
        if (!(error instanceof ChromaUniqueError)) throw error;
      });
    });
  }

  hasDatabase() {
    return this.administer((admin, database) =>
      admin.getDatabase(database).then(
        () => true,
        (error) => (error instanceof ChromaNotFoundError ? false : Promise.reject(error)),
      ),
    );
  }

  private administer<Result>(
    work: (admin: AdminClient, database: { name: string; tenant: string }) => Promise<Result>,
  ) {
    const { tenant, database: name } = this.settings;
    return this.explained(
      withDeadline(DEADLINE_MS.catalogue, (signal) =>
        work(new AdminClient(this.addressFor(signal)), { name, tenant }),
      ),
    );
  }

  private addressFor(signal: AbortSignal) {
    // To be able to follow a redirect, `fetch` would copy every request's body, and would send the token on.
    return { ...this.address, fetchOptions: { redirect: 'error', signal } as const };
  }

  private within<Result>(milliseconds: number, lane: string, work: Work<Result>) {
    return this.explained(withDeadline(milliseconds, (signal) => this.send(lane, work, signal)));
  }

  /** For the calls that indexing makes. Not for searches, whose filters are a tenant's to choose. */
  private watched<Result>(call: Promise<Result>) {
    return call.catch((outage: Outage) => {
      const { cause } = outage;
      if (cause instanceof ChromaServerError || cause instanceof DeadlinePassed) this.onFailedWrite(cause);
      throw outage;
    });
  }

  private explained<Result>(call: Promise<Result>) {
    return call.catch((error) => Promise.reject(explain(error)));
  }

  /** Other replicas count against the same limit, so a refusal to serve one more call is waited out. */
  private async send<Result>(lane: string, work: Work<Result>, signal: AbortSignal) {
    const client = new OneCallClient(this.addressFor(signal), this.known);
    const startedAt = performance.now();
    for (let waitMs = BACK_OFF_MS.first; ; waitMs = Math.min(2 * waitMs, BACK_OFF_MS.longest)) {
      try {
        return await this.inLane(lane, () => work(client));
      } catch (error) {
        // A single Chroma refuses one of two writes that meet in its SQLite.
        const hasCollided =
          performance.now() - startedAt < BACK_OFF_MS.inAllForCollisions &&
          messageOf(error).includes('database is locked');
        if (!(error instanceof ChromaRateLimitError || hasCollided)) throw error;
        await sleep(waitMs * (0.5 + Math.random()), undefined, { signal });
      }
    }
  }

  private async inLane<Result>(name: string, work: () => Promise<Result>) {
    const { concurrency } = this.settings.limits;
    if (concurrency === Number.POSITIVE_INFINITY) return work();
    const lane = this.lanes.get(name) ?? { inTurn: pLimit(concurrency), calls: 0 };
    this.lanes.set(name, lane);
    lane.calls += 1;
    try {
      return await lane.inTurn(work);
    } finally {
      if (--lane.calls === 0) this.lanes.delete(name);
    }
  }
}
