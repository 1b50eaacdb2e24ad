import type { RowPage } from '@/server/store/dump';

export interface ProgressState {
  step: string;
  done: number;
  total: number;
}

/** How far long work has come. Each report is also where the work stops if the server does. */
export class Progress {
  state: ProgressState = { step: 'Starting', done: 0, total: 0 };

  constructor(
    private readonly onChange: (state: ProgressState) => void = () => {},
    private readonly stopping?: AbortSignal,
  ) {}

  begin(step: string, total = 0) {
    this.state = { step, done: 0, total };
    this.advance(0);
  }

  readonly advance = (by: number) => {
    this.stopping?.throwIfAborted();
    this.state = { ...this.state, done: Math.min(this.state.done + by, this.state.total) };
    this.onChange(this.state);
  };

  async *counting(pages: AsyncIterable<RowPage>) {
    for await (const page of pages) {
      yield page;
      this.advance(page.table === 'chunk' ? page.rows.length : 0);
      // The database driver is synchronous, so requests get their turn here.
      await new Promise(setImmediate);
    }
  }
}
