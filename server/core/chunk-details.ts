import { attempt } from 'es-toolkit';
import { z } from 'zod';
import { MEMORY_KIND, SUMMARY_CATEGORIES, SUMMARY_PREFIX, summaryKind } from './memory';
import { listUpToFault } from './names';

const words = listUpToFault(z.string());
const lengths = listUpToFault(z.int().min(0));

const ofFileChunk = z.object({ defines: words.optional() });

const ofMemory = z.object({
  lengths,
  agent: z.string().optional(),
  model: z.string().optional(),
  amountToolCalls: z.int().optional(),
  toolsUsed: words.optional(),
});

export const summaryRatings = {
  category: z.enum(SUMMARY_CATEGORIES),
  memoryCount: z.int(),
  quality: z.int(),
  productivity: z.int(),
  impact: z.int(),
  complexity: z.int(),
};

const ofSummary = z.object({ lengths, ...summaryRatings, technologies: words });

type Described = Record<'id' | 'kind' | 'sourcePath' | 'details', string>;

/** Whether a chunk from a file can be read back, once stored, as what it says it is. A memory has no path. */
export function hasFittingDetails({ id, kind, sourcePath, details }: Described) {
  const [, facts] = attempt(() => JSON.parse(details));
  if (sourcePath !== '') return ofFileChunk.safeParse(facts).success;
  if (!id.startsWith(SUMMARY_PREFIX)) return kind === MEMORY_KIND && ofMemory.safeParse(facts).success;
  const { data } = ofSummary.safeParse(facts);
  return data !== undefined && kind === summaryKind(data.category);
}
