import type { WindowSpec } from '@/server/embedding/embedder';
import { tokenWindow } from '@/server/embedding/tokenizer';
import type { PlannedFile } from './plan-files';
import { type Preparation, prepareFile } from './prepare';

export interface ParseTask {
  files: PlannedFile[];
  tenantId: string;
  window: WindowSpec;
}

export default ({ files, tenantId, window }: ParseTask): Preparation[] =>
  files.map((file) => prepareFile(file, tenantId, tokenWindow(window)));
