import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { sortBy } from 'es-toolkit';

interface Finding {
  rule: string;
  start: number;
  end: number;
}

/** Nothing shorter holds a secret that a rule knows. */
const SHORTEST = 14;
const KEY_LINE = String.raw`[A-Za-z0-9+/=]{40,}(?:\s|\\[rn])*`;
const KEY_LABEL = '[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----';

/** What the preset lacks, or knows in fewer forms. Where a pattern has a group, that alone is the secret. */
const OWN_RULES = Object.entries({
  bulkhead: /bh_[0-9a-f]{64}/dg,
  anthropic: /\bsk-ant-[a-z]+\d\d-[\w-]{40,}/dg,
  gitlab: /\bgl(?:pat|dt|rt|ptt)-[\w-]{20,}/dg,
  google: /\bAIza[\w-]{35}/dg,
  huggingface: /\bhf_[A-Za-z0-9]{34}\b/dg,
  'url-password':
    /:\/\/[^\s/:'"]{0,100}:(?![$<{*]|%(?![\da-f]{2})|(?:%\w+%|pass|password|x-oauth-basic)@)([^\s/@'"]{4,200})@[\w[]/dgi,
  'url-token': /:\/\/([\w-]{20,200}):x-oauth-basic@/dg,
  // The two halves of a key that is very long, cut short, or split between a client's records.
  privatekey: new RegExp(
    String.raw`-----BEGIN ${KEY_LABEL}(?:\s|\\[rn]|[\w-]{1,20}: .{0,100}\n){0,40}(?:${KEY_LINE})+`,
    'dg',
  ),
  'privatekey-end': new RegExp(
    String.raw`-----END ${KEY_LABEL}(?<=((?:[A-Za-z0-9+/=]{40,}\s+)+(?:[A-Za-z0-9+/=]+\s+){0,2}-----END ${KEY_LABEL}))`,
    'dg',
  ),
});

/** A comment must not switch rules off, and the rules for URLs take the host and the code after it too. */
const UNUSED_RULES = ['filter-comments', 'basicauth', 'database-connection-string'];
/** Names that the preset takes for tokens, such as `xapp-status-icon` and npm's own variables. */
const LOOKALIKE = /^(?:x[a-z]{3}-[a-z-]+|npm_[a-z\d]*_\w*)$/i;

interface Report {
  message: { id: string; values: unknown[] };
  range: [number, number];
}
type Scanner = { file?(source: { content: string; filePath: string; ext: string }): unknown };

let reports: (Report & { rule: string })[] = [];

/** The preset's rules run without secretlint's engine, which keeps timings of every call for good. */
const scanners = rules
  .filter(({ meta }) => !UNUSED_RULES.some((rule) => meta.id.endsWith(rule)))
  .map((creator) => {
    const rule = creator.meta.id.replace('@secretlint/secretlint-rule-', '');
    const context = {
      createTranslator: () => (id: string, data: object) => ({ id, values: Object.values(data ?? {}) }),
      report: (report: Report) => reports.push({ ...report, rule }),
    };
    return Reflect.apply(creator.create, creator, [context, { enableIDScanRule: true }]) as Scanner;
  });

function presetFindings(content: string, filePath: string): Finding[] {
  reports = [];
  // With no `ext`, no rule opens the path on this machine or condemns a whole file.
  for (const scanner of scanners) scanner.file?.({ content, filePath, ext: '' });
  return reports.flatMap(({ rule, message: { id, values }, range: [from, to] }) => {
    if (id === 'AWSAccountID' || LOOKALIKE.test(content.slice(from, to))) return [];
    // Some rules give a range that starts at the secret's label and so ends before the secret does.
    const quoted = values.find((value) => typeof value === 'string' && value.length === to - from);
    const start = typeof quoted === 'string' ? Math.max(from, content.indexOf(quoted, from)) : from;
    const end = start + to - from;
    const rest = /^[\w-]*/.exec(content.slice(end, end + 200))?.[0] ?? '';
    return [{ rule, start, end: end + rest.length }];
  });
}

const ownFindings = (text: string): Finding[] =>
  OWN_RULES.flatMap(([rule, pattern]) =>
    [...text.matchAll(pattern)].map(({ indices }) => {
      const [start = 0, end = 0] = indices?.at(-1) ?? [];
      return { rule, start, end };
    }),
  );

/** Replaces each secret with the name of its rule. Line breaks stay, so that line numbers hold. */
export function maskSecrets(text: string, path: string, onSecret: (rule: string, line: number) => void) {
  if (text.length < SHORTEST) return text;
  const breaksIn = (from: number, to: number) => text.slice(from, to).replace(/[^\n]+/g, '');
  let masked = '';
  let done = 0;
  let line = 1;
  for (const { rule, start, end } of sortBy(
    [...presetFindings(text, path), ...ownFindings(text)],
    ['start'],
  )) {
    if (end <= done) continue;
    if (start >= done) {
      line += breaksIn(done, start).length;
      masked += `${text.slice(done, start)}[masked:${rule}]`;
      onSecret(rule, line);
    }
    const breaks = breaksIn(Math.max(start, done), end);
    masked += breaks;
    line += breaks.length;
    done = end;
  }
  return masked + text.slice(done);
}
