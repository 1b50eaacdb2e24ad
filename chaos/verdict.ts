import { mapValues } from 'es-toolkit';
import { say } from '@/bench/measure';

export const ORACLES = {
  isolation: "No answer holds another tenant's or another owner's content",
  durability: 'No acknowledged write is lost, and no deletion or revocation is undone',
  atomicity: 'A file is wholly one version',
  failures: 'Each failure is prompt, clear, retryable, and due to a fault',
  recovery: 'Service returns by itself',
  degradation: 'Without vectors, search answers by keyword and says so',
  indexes: 'The backlog drains, and search finds all that is stored',
  audit: 'The audit chains verify',
  restore: 'S3 alone has every acknowledged memory and revocation',
};

const EXAMPLES_EACH = 10;

/** Counts what each oracle has checked, and what it found. */
export class Verdict {
  counts = mapValues(ORACLES, () => ({ checks: 0, violations: 0 }));
  examples = [];

  constructor({ isQuiet = false } = {}) {
    this.isQuiet = isQuiet;
  }

  check(oracle, holds, describe) {
    const count = this.counts[oracle];
    count.checks += 1;
    if (holds) return true;
    count.violations += 1;
    if (count.violations > EXAMPLES_EACH) return false;
    const example = `${new Date().toISOString()} ${oracle}: ${describe().slice(0, 700)}`;
    this.examples.push(example);
    if (!this.isQuiet) say(`VIOLATION ${example}`);
    return false;
  }

  fail(oracle, description) {
    this.check(oracle, false, () => description);
  }
}
