import { nodeHTTPRequestHandler } from '@trpc/server/adapters/node-http';
import { TRPC_ERROR_CODES_BY_KEY } from '@trpc/server/rpc';
import { LIMITS } from '@/server/core/limits';
import { detailsOf, errorHeaders } from '@/server/routers/errors';
import { appRouter } from '@/server/routers/root';
import type { Door } from './door';

const PREFIX = '/api/trpc/';

export const trpcDoor: Door = {
  serves: (path) => path.startsWith(PREFIX),
  takesPushes: (path) => path === `${PREFIX}ingest` || path === `${PREFIX}sync`,
  needsCredential: false,
  errorBody: (error, httpStatus) => ({
    error: {
      message: error.message,
      code: TRPC_ERROR_CODES_BY_KEY[error.code],
      data: { code: error.code, httpStatus, ...detailsOf(error) },
    },
  }),

  handle({ request, response, path, body, context }) {
    request.headers['content-type'] = 'application/json';
    return nodeHTTPRequestHandler({
      router: appRouter,
      req: Object.assign(request, { body: request.method === 'POST' ? body || '{}' : undefined }),
      res: response,
      path: path.slice(PREFIX.length),
      createContext: () => context,
      maxBatchSize: LIMITS.callsPerBatch,
      // Queries may be posted, which keeps what is searched for out of URLs and so out of proxies' logs.
      allowMethodOverride: true,
      responseMeta: ({ errors }) => ({
        headers: new Headers(errorHeaders(errors[0], context.services.settings)),
      }),
    });
  },
};
