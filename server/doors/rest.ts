import { isPlainObject, once } from 'es-toolkit';
import { createOpenApiNodeHttpHandler, generateOpenApiDocument } from 'trpc-to-openapi';
import { Refusal } from '@/server/core/errors';
import { VERSION } from '@/server/core/package-files';
import { detailsOf, errorHeaders } from '@/server/routers/errors';
import { appRouter } from '@/server/routers/root';
import { parseJson } from './body';
import { contextOf, type Door, sendJson } from './door';

const PREFIX = '/api/v1';

const openApiDocument = once((url: string) =>
  generateOpenApiDocument(appRouter, { title: 'Bulkhead', version: VERSION, baseUrl: url + PREFIX }),
);

const route = createOpenApiNodeHttpHandler({
  router: appRouter,
  createContext: ({ req }) => contextOf(req),
  responseMeta: ({ errors, ctx }) => ({ headers: ctx ? errorHeaders(errors[0], ctx.services.settings) : {} }),
});

export const restDoor: Door = {
  serves: (path) => path.startsWith(`${PREFIX}/`),
  takesPushes: (path) => path === `${PREFIX}/ingest` || path === `${PREFIX}/sync`,
  needsCredential: false,
  errorBody: (error, httpStatus) => ({
    message: error.message,
    code: error.code,
    data: { code: error.code, httpStatus, ...detailsOf(error) },
  }),

  async handle({ request, response, path, body: text, context }) {
    if (path === `${PREFIX}/openapi.json`)
      return sendJson(response, 200, openApiDocument(context.services.settings.url));
    const body = text ? parseJson(text) : {};
    if (!isPlainObject(body)) throw new Refusal('BAD_REQUEST', 'The body must be a JSON object.');
    request.headers['content-type'] = 'application/json';
    await route(Object.assign(request, { url: request.url?.slice(PREFIX.length), body, context }), response);
  },
};
