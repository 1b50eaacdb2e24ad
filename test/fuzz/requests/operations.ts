import * as fc from 'fast-check';
import { z } from 'zod';
import { operations } from '@/server/routers/root';
import { fuzz, resultOf } from '@/test/fuzz/harness';
import { jsonSteps, mutateJson, oneOf } from '@/test/fuzz/mutations';
import { acme, world } from './world';

/** These make the server contact an address, so they get no generated input. The others would stop the tenant or run for long. */
const LEFT_OUT = /^(remotes|webhooks|embedding|backups|imports)\.|^restores\.(start|undo)|^indexing\.rebuild/;

const shapeOf = ({ procedure }) => Object.assign({}, ...procedure._def.inputs.map((input) => input.shape));
const OPERATIONS = operations.filter(
  (operation) => !LEFT_OUT.test(operation.path) && Object.keys(shapeOf(operation)).length > 0,
);

/** A value of a JSON schema's type. */
function sampleOf(schema) {
  if (schema.anyOf) return sampleOf(schema.anyOf[0]);
  if (schema.default || schema.enum)
    return schema.default?.length === 0 ? [sampleOf(schema.items)] : (schema.default ?? schema.enum[0]);
  if (schema.type === 'array') return [sampleOf(schema.items)];
  if (schema.type === 'object')
    return Object.fromEntries(
      Object.entries(schema.properties).map(([name, field]) => [name, sampleOf(field)]),
    );
  if (schema.format === 'date-time') return '2100-01-01T00:00:00Z';
  return ['integer', 'number'].includes(schema.type) ? 1 : 'sample';
}

function inputFor(operation) {
  const sample = sampleOf(z.toJSONSchema(z.object(shapeOf(operation)), { io: 'input' }));
  const tenant = operation.permission.startsWith('deployment:') ? 'spare' : 'acme';
  const known = {
    tenant,
    repo: 'repo',
    path: 'tide.ts',
    cursor: '4102444800000~a~1',
    scope: undefined,
    waitMs: 0,
  };
  return Object.fromEntries(
    Object.entries(sample).map(([name, value]) => [name, name in known ? known[name] : value]),
  );
}

const inUrl = (value) =>
  encodeURIComponent(
    (typeof value === 'string' ? value : (JSON.stringify(value) ?? '')).slice(0, 1100).toWellFormed(),
  );

function overRest(caller, { route }, input) {
  const [method, template] = route.split(' ');
  const path = template.replace(/{(\w+)}/g, (_, name) => inUrl(input[name]).replace(/^\.*$/, 'x'));
  if (method !== 'GET' && method !== 'DELETE') return caller.rest(method, path, input);
  const query = Object.entries(input)
    .map((pair) => pair.map(inUrl).join('='))
    .join('&');
  return caller.rest(method, `${path}?${query}`.slice(0, 15_000));
}

fuzz(
  'the fields of every other operation',
  world,
  {
    share: 8,
    inputs: { path: oneOf(OPERATIONS.map(({ path }) => path)), isRest: fc.boolean(), json: jsonSteps },
  },
  async ({ path, isRest, json }) => {
    const operation = OPERATIONS.find((operation) => operation.path === path);
    const caller = /^(deployment:|account)/.test(operation.permission) ? world.server.operator : acme;
    const input = mutateJson(inputFor(operation), json);
    // A borrowed value must not aim an operator at the shared tenant.
    if (input.tenant === 'neo-shared') input.tenant = 'spare';
    const answer = await (isRest
      ? overRest(caller, operation, input)
      : caller.send('POST', `/api/trpc/${path}`, input));
    resultOf(answer);
    return answer.status;
  },
);
