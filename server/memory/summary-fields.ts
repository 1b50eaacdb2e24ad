import { z } from 'zod';
import { SUMMARY_CATEGORIES } from '@/server/core/memory';

const score = z.int().min(0).max(100).default(0);
const filled = (most: number) => z.string().max(most).regex(/\S/, 'must not be blank');

/** What an agent, or the chat model, says of a session. */
export const summaryFields = z.object({
  title: filled(300),
  summary: filled(100_000),
  category: z.enum(SUMMARY_CATEGORIES).default('other'),
  quality: score,
  productivity: score,
  impact: score,
  complexity: score,
  technologies: z.array(z.string().max(100)).max(100).default([]),
});
