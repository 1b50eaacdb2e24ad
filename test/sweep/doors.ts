const outcomeOf = ({ status, text, body }) => ({
  status,
  text,
  message: body.message ?? body.error?.message,
});

function overRest(caller, { route }, input) {
  const [method, template] = route.split(' ');
  const rest = { ...input };
  const path = template.replace(/{(\w+)}/g, (_, name) => {
    delete rest[name];
    return input[name];
  });
  const inQuery = method === 'GET' || method === 'DELETE';
  return caller
    .rest(method, inQuery ? `${path}?${new URLSearchParams(rest)}` : path, inQuery ? undefined : rest)
    .then(outcomeOf);
}

/** A tool's failure has no status, so it is told by its message. */
async function overMcp(caller, { tool }, input, endpoint) {
  const answer = await caller.tool(tool.name, input, endpoint);
  const { isError, content } = answer.body.result ?? {};
  return isError ? { status: 'failed', text: answer.text, message: content[0].text } : outcomeOf(answer);
}

const overTrpc = (caller, { path }, input) => caller.send('POST', `/api/trpc/${path}`, input).then(outcomeOf);

/** Every way in which an operation can be called, by name. */
export function doorsOf(operation) {
  const endpoints = operation.tool
    ? ['/mcp', ...operation.tool.services.map((service) => `/${service}/mcp`)]
    : [];
  return [
    ['tRPC', (caller, input) => overTrpc(caller, operation, input)],
    ['REST', (caller, input) => overRest(caller, operation, input)],
    ...endpoints.map((endpoint) => [
      endpoint,
      (caller, input) => overMcp(caller, operation, input, endpoint),
    ]),
  ];
}
