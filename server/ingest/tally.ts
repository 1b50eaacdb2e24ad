import { emptyReport, type PushError, type PushWarning } from '@/server/core/push-report';
import { printableJson } from '@/server/core/storable';

/** More are counted but not listed, so that an answer stays readable. */
const MAX_LISTED = 1000;

/** Keeps a push's report as it goes. */
export class Tally {
  readonly report = emptyReport();

  readonly fail = (error: PushError) => {
    this.report.errorCount += 1;
    if (error.code === 'KB_INGEST_INPUT_SIZE_EXCEEDED') this.report.skippedOversized += 1;
    if (this.report.errors.length < MAX_LISTED) this.report.errors.push(printableJson(error));
  };

  readonly warn = (warning: PushWarning) => {
    this.report.warningCount += 1;
    if (this.report.warnings.length < MAX_LISTED) this.report.warnings.push(printableJson(warning));
  };
}
