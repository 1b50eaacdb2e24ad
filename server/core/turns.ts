/** Runs work one at a time for each key, in the order of arrival. */
export class Turns {
  private readonly last = new Map<string, Promise<unknown>>();

  isTaken(key: string) {
    return this.last.has(key);
  }

  async take<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const mine = (this.last.get(key) ?? Promise.resolve()).then(work, work);
    this.last.set(key, mine);
    try {
      return await mine;
    } finally {
      if (this.last.get(key) === mine) this.last.delete(key);
    }
  }
}
