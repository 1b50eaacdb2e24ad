import type { RequestOrigin } from './grant';
import type { Outage } from './outage';

/** What is learnt of a request on its way in, for its log line and the metrics. None of it is the caller's own text. */
interface RequestNotes {
  door: 'rest' | 'trpc' | 'mcp' | 'metrics' | 'console';
  actorId?: string;
  tokenId?: string;
  tenantId?: string;
  operation?: string;
  /** Of a failure, which MCP and a tRPC batch can carry in a 2xx. */
  code?: string;
  outage?: Outage;
}

const notes = new WeakMap<RequestOrigin, RequestNotes>();

export function notesOn(request: RequestOrigin): RequestNotes {
  const found = notes.get(request) ?? { door: 'console' };
  notes.set(request, found);
  return found;
}
