import { toNodeHandler } from '@modelcontextprotocol/node';
import { type CallToolResult, createMcpHandler, Server, type Tool } from '@modelcontextprotocol/server';
import { callTRPCProcedure, TRPCError } from '@trpc/server';
import { isPlainObject, memoize } from 'es-toolkit';
import { z } from 'zod';
import { messageOf } from '@/server/core/errors';
import { VERSION } from '@/server/core/package-files';
import { MCP_PATHS } from '@/server/core/settings';
import { errorHeaders } from '@/server/routers/errors';
import { appRouter, operations } from '@/server/routers/root';
import { parseJson } from './body';
import type { Call, Door } from './door';

const toolsAt = memoize((path: string) =>
  operations.flatMap(({ tool, procedure, path: procedurePath }) => {
    if (!tool || (path !== '/mcp' && !tool.services.some((service) => path === `/${service}/mcp`))) return [];
    const { inputs, type } = procedure._def;
    const schemas = inputs as z.ZodObject[];
    // The operation's own schema comes last, and says whether other fields are refused.
    const schema = (schemas.at(-1) ?? z.object()).safeExtend(
      Object.assign({}, ...schemas.map(({ shape }) => shape)),
    );
    // No outputSchema: the Neo.mjs push client fails on one.
    const listing = {
      name: tool.name,
      description: tool.description,
      inputSchema: z.toJSONSchema(schema, { io: 'input', target: 'draft-7' }) as Tool['inputSchema'],
      annotations: { readOnlyHint: type === 'query', openWorldHint: false },
    };
    return [{ listing, procedurePath, type }];
  }),
);

/** Plain text: a client takes a failure whose text is JSON for a result. */
const failure = (text: string): CallToolResult => ({ isError: true, content: [{ type: 'text', text }] });

interface Exchange extends Pick<Call, 'path' | 'context'> {
  /** The outage that a tool met. */
  outage?: TRPCError;
}

function serverFor(exchange: Exchange) {
  const { path, context: ctx } = exchange;
  const server = new Server({ name: 'bulkhead', version: VERSION }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({ tools: toolsAt(path).map(({ listing }) => listing) }));
  server.setRequestHandler('tools/call', async ({ params }) => {
    const tool = toolsAt(path).find(({ listing }) => listing.name === params.name);
    if (!tool) return failure(`There is no tool named ${params.name.slice(0, 100)} at ${path}.`);
    const getRawInput = async () => params.arguments ?? {};
    return callTRPCProcedure({
      router: appRouter,
      path: tool.procedurePath,
      type: tool.type,
      ctx,
      getRawInput,
      signal: undefined,
      batchIndex: 0,
    }).then(
      (result): CallToolResult => ({
        content: [{ type: 'text', text: JSON.stringify(result) }],
        structuredContent: result,
      }),
      (error) => {
        if (error instanceof TRPCError && error.code === 'SERVICE_UNAVAILABLE') exchange.outage = error;
        return failure(messageOf(error));
      },
    );
  });
  return server;
}

const exchangeOf = (auth: { extra?: Record<string, unknown> } | undefined) =>
  auth?.extra?.exchange as Exchange;

const errorBody = (message: string, id: unknown = null) => ({
  jsonrpc: '2.0',
  id,
  error: { code: -32000, message },
});

const handler = createMcpHandler(({ authInfo }) => serverFor(exchangeOf(authInfo)));

/** The SDK starts a 200 before the tool has run, so a tool's answer is held until it is known not to be a 503. */
const serve = toNodeHandler({
  async fetch(request, options) {
    const answer = await handler.fetch(request, options);
    const message = options?.parsedBody;
    if (!isPlainObject(message) || message.method !== 'tools/call' || !answer.body) return answer;
    const body = await answer.arrayBuffer();
    const { outage, context } = exchangeOf(options?.authInfo);
    if (!outage) return new Response(body, answer);
    const headers = errorHeaders(outage, context.services.settings);
    return Response.json(errorBody(outage.message, message.id), { status: 503, headers });
  },
});

/** Serves stateless clients, and those that open with `initialize`, at the same endpoints. */
export const mcpDoor: Door = {
  serves: (path) => MCP_PATHS.some((own) => own === path),
  takesPushes: (path) => path !== '/mc/mcp',
  needsCredential: true,
  errorBody: ({ message }) => errorBody(message),

  handle({ request, response, path, body, context }) {
    // The SDK hands `auth` to the factory above. The secret itself is not passed on.
    const auth = { token: '', clientId: '', scopes: [], extra: { exchange: { path, context } } };
    return serve(
      Object.assign(request, { auth }),
      response,
      request.method === 'POST' ? parseJson(body) : undefined,
    );
  },
};
