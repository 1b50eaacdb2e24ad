import type { WindowSpec } from '@/server/embedding/embedder';
import { tokenWindow } from '@/server/embedding/tokenizer';
import type { PlannedFile } from './plan-files';
import { type Preparation, prepareFile } from './prepare';

export interface ParseTask {
  files: PlannedFile[];
  tenantId: string;
  window: WindowSpec;
}

export default async function parse({ files, tenantId, window }: ParseTask): Promise<Preparation[]> {
  const prepared: Preparation[] = [];
  for (const file of files) prepared.push(await prepareFile(file, tenantId, tokenWindow(window)));
  return prepared;
}
