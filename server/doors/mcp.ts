import { toNodeHandler } from '@modelcontextprotocol/node';
import { type CallToolResult, createMcpHandler, Server, type Tool } from '@modelcontextprotocol/server';
import { callTRPCProcedure } from '@trpc/server';
import { memoize } from 'es-toolkit';
import { z } from 'zod';
import { messageOf } from '@/server/core/errors';
import { VERSION } from '@/server/core/package-files';
import { MCP_PATHS } from '@/server/core/settings';
import type { Context } from '@/server/routers/context';
import { appRouter, operations } from '@/server/routers/root';
import { parseJson } from './body';
import type { Call, Door } from './door';

const toolsAt = memoize((path: string) =>
  operations.flatMap(({ tool, procedure, path: procedurePath }) => {
    if (!tool || (path !== '/mcp' && !tool.services.some((service) => path === `/${service}/mcp`))) return [];
    const { inputs, type } = procedure._def;
    const shape = Object.assign({}, ...(inputs as z.ZodObject[]).map((input) => input.shape));
    // No outputSchema: the Neo.mjs push client fails on one.
    const listing = {
      name: tool.name,
      description: tool.description,
      inputSchema: z.toJSONSchema(z.object(shape), { io: 'input', target: 'draft-7' }) as Tool['inputSchema'],
      annotations: { readOnlyHint: type === 'query', openWorldHint: false },
    };
    return [{ listing, procedurePath, type }];
  }),
);

/** Plain text: a client takes a failure whose text is JSON for a result. */
const failure = (text: string): CallToolResult => ({ isError: true, content: [{ type: 'text', text }] });

function serverFor(path: string, ctx: Context) {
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
      (error) => failure(messageOf(error)),
    );
  });
  return server;
}

const serve = toNodeHandler(
  createMcpHandler(({ authInfo }) => {
    const call = authInfo?.extra as Pick<Call, 'path' | 'context'>;
    return serverFor(call.path, call.context);
  }),
);

/** Serves stateless clients, and those that open with `initialize`, at the same endpoints. */
export const mcpDoor: Door = {
  serves: (path) => MCP_PATHS.some((own) => own === path),
  takesPushes: (path) => path !== '/mc/mcp',
  needsCredential: true,
  errorBody: ({ message }) => ({ jsonrpc: '2.0', id: null, error: { code: -32000, message } }),

  handle({ request, response, path, body, context }) {
    // The SDK hands `auth` to the factory above. The secret itself is not passed on.
    const auth = { token: '', clientId: '', scopes: [], extra: { path, context } };
    return serve(
      Object.assign(request, { auth }),
      response,
      request.method === 'POST' ? parseJson(body) : undefined,
    );
  },
};
