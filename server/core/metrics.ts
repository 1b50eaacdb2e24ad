import { Counter, Gauge, Histogram, Registry } from 'prom-client';

/** Every label takes its values from the code, never from a caller or a tenant. */
export const registry = new Registry();

const about = <Label extends string>(name: string, help: string, labelNames: Label[]) => ({
  name: `bulkhead_${name}`,
  help,
  labelNames,
  registers: [registry],
});
const counter = <Label extends string>(name: string, help: string, ...labels: Label[]) =>
  new Counter(about(name, help, labels));
const gauge = <Label extends string>(name: string, help: string, ...labels: Label[]) =>
  new Gauge(about(name, help, labels));

export const metrics = {
  requests: counter('http_requests_total', 'Requests answered.', 'door', 'status'),
  requestsUnderWay: gauge('http_requests_in_flight', 'Requests under way.'),
  operations: counter('operations_total', 'Operations, by how they ended.', 'operation', 'code'),
  operationSeconds: new Histogram({
    ...about('operation_duration_seconds', 'How long operations took.', ['operation']),
    buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30],
  }),
  degradedAnswers: counter(
    'degraded_answers_total',
    'Searches that said that they were degraded.',
    'operation',
  ),
  outages: counter('outage_refusals_total', 'Requests that an outage made fail.', 'dependency'),
  ready: gauge('ready', 'Whether this process can take requests.'),
  dependencyUp: gauge('dependency_up', 'Whether this process can use a dependency.', 'dependency'),
  diskFreeBytes: gauge('disk_free_bytes', "Free space on the home's disk."),
  backlog: gauge('backlog_chunks', 'Chunks of the whole deployment that await indexing.'),
  openAlerts: gauge('open_alerts', "The whole deployment's open alerts.", 'severity'),
  openSpoofs: gauge('open_spoof_events', "The whole deployment's unreviewed spoof events."),
  lastBackup: gauge('last_backup_timestamp_seconds', 'When the last whole backup was taken; 0 for never.'),
  build: gauge('build_info', 'Always 1.', 'version'),
};
