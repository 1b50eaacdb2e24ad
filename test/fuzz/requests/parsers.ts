import * as fc from 'fast-check';
import { beforeAll, expect } from 'vitest';
import { fuzz, resultOf } from '@/test/fuzz/harness';
import {
  anyText,
  byteSteps,
  jsonSteps,
  mutateBytes,
  mutated,
  mutateJson,
  mutation,
  oneOf,
} from '@/test/fuzz/mutations';
import { approved, newKey, parserPackage, pushTo } from '@/test/support/parsers';
import { acme, outcomeOfPush, world } from './world';

const publisher = newKey();
let submitter;
let submissions = 0;

/** A tenant may submit only so many in a day. */
async function nextSubmitter() {
  if (submissions++ % 40 > 0) return submitter;
  submitter = await world.server.tenant();
  await world.server.operator.trpc.publisherKeys.trust.mutate({
    name: 'Publisher',
    publicKey: publisher.publicKey,
    tenants: [submitter.slug],
  });
  return submitter;
}

const MANIFEST = {
  id: 'lines',
  version: '1.0.0',
  description: 'By line.',
  patterns: ['*.log', 'a/**/*.{b,c}'],
};

const PACKAGE_CHANGES = {
  // Signed after the change, so that the signature lets it run.
  manifest: (offered, { mutation }) =>
    JSON.stringify(publisher.sign({ ...offered, manifest: String(mutated(MANIFEST, mutation)) })),
  source: (offered, { bytes }) =>
    JSON.stringify(publisher.sign({ ...offered, source: String(mutateBytes(offered.source, bytes)) })),
  whole: (offered, { mutation }) => mutated(publisher.sign(offered), mutation),
};

fuzz(
  'parser packages',
  world,
  { share: 0.6, inputs: { part: oneOf(Object.keys(PACKAGE_CHANGES)), mutation, bytes: byteSteps } },
  async ({ part, ...changes }) => {
    const tenant = await nextSubmitter();
    const body = PACKAGE_CHANGES[part](parserPackage({ version: `1.0.${submissions}` }), changes);
    const parser = resultOf(await tenant.rest('POST', `/tenants/${tenant.slug}/parsers`, body));
    if (!parser) return 'refused';
    for (const view of ['', '/dry-run'])
      expect(resultOf(await world.server.operator.rest('GET', `/parsers/${parser.id}${view}`))).toBeDefined();
    return outcomeOfPush(await tenant.push({ 'a.log': `Line ${submissions}.\n` }, { waitMs: 0 }));
  },
);

const PIECES = [
  {
    content: 'Ebb.',
    name: 'ebb',
    kind: 'line',
    line_start: 1,
    line_end: 1,
    className: 'Ebb',
    extends: 'Tide',
    customMeta: { a: 'b' },
  },
];
const ECHO = `export default function parse({ content }) {
  const sent = JSON.parse(content);
  if (typeof sent === 'string') throw sent;
  return sent;
}`;
beforeAll(() => approved(world.server, acme, parserPackage({ id: 'echo', patterns: [], source: ECHO })));

fuzz(
  'what a parser returns or throws',
  world,
  { share: 0.6, inputs: { json: jsonSteps, thrown: fc.option(anyText, { freq: 2 }) } },
  async ({ json, thrown }) => {
    // The good file ends the run of failures that would pause the parser.
    const files = {
      'good.txt': JSON.stringify([{ content: JSON.stringify(json).slice(0, 99) }]),
      'a.txt': JSON.stringify(thrown ?? mutateJson(PIECES, json)),
    };
    return outcomeOfPush(await pushTo(acme, 'echo', files));
  },
);
