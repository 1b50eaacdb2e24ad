import { isPlainObject, once } from 'es-toolkit';
import { createOpenApiNodeHttpHandler, generateOpenApiDocument } from 'trpc-to-openapi';
import { z } from 'zod';
import { Refusal } from '@/server/core/errors';
import { VERSION } from '@/server/core/package-files';
import { detailsOf, errorHeaders } from '@/server/routers/errors';
import { appRouter } from '@/server/routers/root';
import { parseJson } from './body';
import { contextOf, type Door, sendJson } from './door';

const PREFIX = '/api/v1';

const errorData = z.object({
  code: z.string(),
  httpStatus: z.int(),
  fieldErrors: z.record(z.string(), z.string()).optional().describe('Messages by input field.'),
  retryAfterSeconds: z.number().optional(),
});

const openApiDocument = once((url: string) => {
  const document = generateOpenApiDocument(appRouter, {
    title: 'Bulkhead',
    version: VERSION,
    baseUrl: url + PREFIX,
  });
  // The library describes errors without the `data` that it sends with them.
  const { $schema, ...data } = z.toJSONSchema(errorData, { io: 'input' });
  for (const [name, schema] of Object.entries(document.components?.schemas ?? {})) {
    if (name.startsWith('error.') && 'properties' in schema) Object.assign(schema.properties ?? {}, { data });
  }
  // Node sends this one itself, before any door.
  for (const operation of Object.values(document.paths ?? {}).flatMap(Object.values))
    Object.assign(operation.responses, { 431: { description: 'The URL and headers pass 16 KiB' } });
  return document;
});

/** The library's own parser fails on a name such as `constructor`. */
function queryOf(url: string) {
  const { searchParams } = new URL(url, 'http://localhost');
  return Object.fromEntries(
    [...new Set(searchParams.keys())].map((name) => [name, searchParams.getAll(name)]),
  );
}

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
    const { url = '' } = request;
    await route(
      Object.assign(request, { url: url.slice(PREFIX.length), query: queryOf(url), body, context }),
      response,
    );
  },
};
