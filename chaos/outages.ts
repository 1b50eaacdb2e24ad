const overlaps = (one, other) => one.from <= other.to && other.from <= one.to;

/** When each fault was at work, so that a failure can be traced to one. */
export class Outages {
  private readonly all = [];
  private readonly withoutVectors = [];

  /** `excuses` says which failed attempts the fault accounts for, until `to` is set. */
  begin(excuses) {
    const outage = { from: performance.now(), to: Infinity, excuses, failures: 0 };
    this.all.push(outage);
    return outage;
  }

  excuse(attempt) {
    const causes = this.all.filter((outage) => overlaps(outage, attempt) && outage.excuses(attempt));
    for (const outage of causes) outage.failures += 1;
    return causes.length > 0;
  }

  /** From now until `to`, which the caller moves, no vector search can work. */
  vectorsGo(to = Infinity) {
    const span = { from: performance.now(), to };
    this.withoutVectors.push(span);
    return span;
  }

  hadNoVectors({ from, to }) {
    return this.withoutVectors.some((span) => span.from < from && to < span.to);
  }
}
