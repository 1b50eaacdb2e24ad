import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { operations } from '@/server/routers/root';
import { startMockEmbedder } from './support/embedder';
import { folderWith } from './support/folders';
import { ROOT, TestServer } from './support/server';

const TOKEN = 'metrics-token-'.repeat(3);
const RULES = join(ROOT, 'deploy/prometheus/alerts.yml');
let embedder;
let server;
let tenant;

async function scrape({ headers } = server.as(TOKEN)) {
  const answer = await fetch(`${server.url}/metrics`, { headers });
  return { status: answer.status, text: await answer.text() };
}

beforeAll(async () => {
  embedder = await startMockEmbedder();
  server = await TestServer.start({
    ...embedder.settings,
    BULKHEAD_METRICS_TOKEN: TOKEN,
    BULKHEAD_BACKUP_HOURS: '0',
  });
  tenant = await server.tenant({ slug: 'canary-tenant' });
  await tenant.push({ 'canary.md': 'canary content' }, { repoSlug: 'canary-repo' });
  await tenant.search('canary');
  await tenant.rest('POST', '/search', { query: 1 });
  embedder.fault = () => 404;
  await tenant.search('canary');
  await tenant.push({ 'b.md': 'waits' });
  await tenant.rest('GET', '/canary-route');
  await tenant.send('POST', '/api/trpc/canary.procedure', {});
  await tenant.tool('canary_tool');
});
afterAll(async () => {
  await server.dispose();
  embedder.close();
});

test('the metrics token, an operator and an auditor may scrape, and the token can do nothing else', async () => {
  const admin = await server.agent(tenant.slug, { scopes: ['admin'] });
  const auditor = await server.person({ deploymentRole: 'auditor' });
  const callers = [
    server.as(TOKEN),
    server.operator,
    auditor,
    tenant,
    admin,
    server.nobody,
    server.as(`${TOKEN}x`),
  ];
  const answers = await Promise.all(callers.map((caller) => scrape(caller)));
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 403, 403, 401, 401]);
  expect(answers.slice(3).filter(({ text }) => text.includes('bulkhead_'))).toEqual([]);
  expect((await server.as(TOKEN).rest('GET', '/me')).status).toBe(401);
});

test('they say what happened, with labels that no caller chose', async () => {
  const { text } = await scrape();
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      'bulkhead_operations_total{operation="search",code="OK"} 2',
      'bulkhead_operations_total{operation="search",code="BAD_REQUEST"} 1',
      'bulkhead_operation_duration_seconds_count{operation="search"} 3',
      'bulkhead_degraded_answers_total{operation="search"} 1',
      'bulkhead_http_requests_total{door="rest",status="400"} 1',
      'bulkhead_dependency_up{dependency="embedder"} 0',
      'bulkhead_dependency_up{dependency="chroma"} 1',
      'bulkhead_backlog_chunks 1',
      'bulkhead_last_backup_timestamp_seconds 0',
      'bulkhead_ready 1',
    ]),
  );
  expect(text).not.toContain('canary');
  const labelled = [...text.matchAll(/operation="([^"]*)"/g)].map(([, name]) => name);
  expect(operations.map(({ path }) => path)).toEqual(expect.arrayContaining(labelled));
});

test('the example rules use only series that exist, and the docs name every metric', async () => {
  const { text } = await scrape();
  const series = text.split('\n').filter((line) => line.startsWith('bulkhead_'));
  const used = [...readFileSync(RULES, 'utf8').matchAll(/(bulkhead_\w+)(?:\{(\w+)(="\w+")?)?/g)];
  const exists = ([, name, label = '', value = '']) =>
    series.some((line) => line.split(/[{ ]/)[0] === name && line.includes(label + value));
  expect([used.length > 10, used.filter((use) => !exists(use)).map(([whole]) => whole)]).toEqual([true, []]);

  const docs = readFileSync(join(ROOT, 'docs/operating.md'), 'utf8');
  const names = [...text.matchAll(/^# TYPE (bulkhead_\w+)/gm)].map(([, name]) => name);
  expect(names.filter((name) => !docs.includes(`\`${name}\``))).toEqual([]);
});

describe.skipIf(spawnSync('promtool', ['--version']).status !== 0 && !process.env.REQUIRE_PROMTOOL)(
  'promtool',
  () => {
    function expectAccepted(args, input = undefined) {
      const { status, stdout, stderr } = spawnSync('promtool', args, { input, encoding: 'utf8' });
      expect(status, stdout + stderr).toBe(0);
    }

    test('accepts our metrics, the rules and the scrape configuration', async () => {
      const ours = (await scrape()).text.split('\n').filter((line) => line.includes('bulkhead_'));
      expectAccepted(['check', 'metrics'], `${ours.join('\n')}\n`);
      expectAccepted(['check', 'rules', RULES]);
      expectAccepted(['check', 'config', '--syntax-only', join(ROOT, 'deploy/prometheus/prometheus.yml')]);
    });

    test('fires each rule in trouble, and none in health', () => {
      const series = {
        'up{job="bulkhead"}': ['1x620', '0x620'],
        bulkhead_ready: ['1x620', '0x620'],
        'bulkhead_dependency_up{dependency="chroma"}': ['1x620', '0x620'],
        'bulkhead_http_requests_total{status="200"}': ['0+100x620', '0+100x620'],
        'bulkhead_http_requests_total{status="503"}': ['0+1x620', '0+20x620'],
        'bulkhead_operation_duration_seconds_bucket{operation="search",le="0.5"}': ['0+100x620', '0+50x620'],
        'bulkhead_operation_duration_seconds_bucket{operation="search",le="5"}': ['0+100x620', '0+100x620'],
        'bulkhead_operation_duration_seconds_bucket{operation="search",le="+Inf"}': [
          '0+100x620',
          '0+100x620',
        ],
        bulkhead_backlog_chunks: ['9000-10x620', '50x620'],
        bulkhead_last_backup_timestamp_seconds: ['1+240x620', '1x620'],
        'bulkhead_open_alerts{severity="critical"}': ['0x620', '1x620'],
        bulkhead_open_spoof_events: ['0x620', '1x620'],
        bulkhead_disk_free_bytes: ['9000000000x620', '1000x620'],
      };
      const all = [...readFileSync(RULES, 'utf8').matchAll(/alert: (\w+)/g)].map(([, name]) => name);
      const caseOf = (input_series, firing) => ({
        interval: '4m',
        input_series,
        promql_expr_test: [
          {
            expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
            eval_time: '40h',
            exp_samples: firing.map((name) => ({ labels: `{alertname="${name}"}`, value: 1 })),
          },
        ],
      });
      const inputs = (at) =>
        Object.entries(series).map(([name, values]) => ({ series: name, values: values[at] }));
      const never = 'BulkheadNeverBackedUp';
      const tests = [
        caseOf(inputs(0), []),
        caseOf(
          inputs(1),
          all.filter((name) => name !== never),
        ),
        caseOf([{ series: 'bulkhead_last_backup_timestamp_seconds', values: '0x620' }], [never]),
      ];
      const folder = folderWith({
        'test.yml': JSON.stringify({ rule_files: [RULES], evaluation_interval: '4m', tests }),
      });
      expectAccepted(['test', 'rules', join(folder, 'test.yml')]);
    });
  },
);
