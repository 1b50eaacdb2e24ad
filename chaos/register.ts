/** A write whose caller gave up may still be at work in the server. */
const STRAGGLER_MS = 5000;

/** What callers have written to one file, memory or token, and so what a read of it may give. */
export class Register {
  constructor(initial) {
    this.writes = [{ value: initial, from: -1, to: -1, isAcknowledged: true }];
  }

  get lastSent() {
    return this.writes.at(-1).value;
  }

  /** Call it before the first attempt is sent. */
  begin(value) {
    const write = { value, from: performance.now(), to: Infinity, isAcknowledged: false };
    this.writes.push(write);
    return {
      end(isAcknowledged) {
        Object.assign(write, { isAcknowledged, to: performance.now() + (isAcknowledged ? 0 : STRAGGLER_MS) });
      },
      /** For a write that the server says changed nothing. */
      withdraw: () => this.writes.splice(this.writes.indexOf(write), 1),
    };
  }

  /** A value is ruled out once a write that began after it had ended was acknowledged before the read. */
  possible({ from, to }) {
    const newest = this.writes.findLast((write) => write.isAcknowledged && write.to < from);
    return this.writes
      .filter((write) => write.from < to && write.to >= newest.from)
      .map(({ value }) => value);
  }
}
