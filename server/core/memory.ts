// A memory is stored as one chunk, so that it shares the knowledge base's stamping, indexes and backups.
import { sha256 } from './ids';
import type { Row } from './rows';
import { storableText } from './text';

export const SUMMARY_CATEGORIES = [
  'bugfix',
  'feature',
  'refactoring',
  'documentation',
  'new-app',
  'analysis',
  'other',
] as const;
export type SummaryCategory = (typeof SUMMARY_CATEGORIES)[number];

export const MEMORY_KIND = 'memory';
export const SUMMARY_PREFIX = 'summary_';
export const summaryKind = (category: SummaryCategory) => `summary:${category}`;
export const summaryId = (sessionId: string) => SUMMARY_PREFIX + sessionId;

export type MemoryRow = Row<'chunk'>;

export interface Interaction {
  prompt: string;
  thought: string;
  response: string;
  agent?: string;
  model?: string;
  amountToolCalls?: number;
  toolsUsed?: string[];
}

export interface Summary {
  title: string;
  summary: string;
  category: SummaryCategory;
  quality: number;
  productivity: number;
  impact: number;
  complexity: number;
  technologies: string[];
  memoryCount: number;
}

export interface Provenance {
  sessionId: string;
  originId: string;
  originName: string;
  at: Date;
}

const GAP = '\n\n';

/** The texts are joined for search; their lengths part them again. */
function asRow(
  id: string,
  kind: string,
  texts: string[],
  facts: object,
  { sessionId, originId, originName, at }: Provenance,
): MemoryRow {
  const parts = texts.map(storableText);
  const content = parts.join(GAP);
  return {
    id,
    kind,
    repoSlug: sessionId,
    sourcePath: '',
    name: '',
    ordinal: 0,
    lineStart: null,
    lineEnd: null,
    className: null,
    extends: null,
    content,
    textHash: sha256(content),
    byteCount: Buffer.byteLength(content),
    details: JSON.stringify({ ...facts, lengths: parts.map(({ length }) => length) }),
    originId,
    originName,
    ingestedAt: at,
  };
}

function unpack<Facts>({ id, repoSlug, ingestedAt, originName, content, details }: MemoryRow) {
  const { lengths, ...facts }: Facts & { lengths: number[] } = JSON.parse(details);
  let at = -GAP.length;
  const texts = lengths.map((length) => {
    at += GAP.length + length;
    return content.slice(at - length, at);
  });
  return {
    texts,
    facts: {
      ...(facts as Facts),
      id,
      sessionId: repoSlug,
      timestamp: ingestedAt,
      originAgentIdentity: originName,
    },
  };
}

export const memoryRow = (
  id: string,
  { prompt, thought, response, agent, model, amountToolCalls, toolsUsed }: Interaction,
  from: Provenance,
) => asRow(id, MEMORY_KIND, [prompt, thought, response], { agent, model, amountToolCalls, toolsUsed }, from);

export const summaryRow = ({ title, summary, ...facts }: Summary, from: Provenance) =>
  asRow(summaryId(from.sessionId), summaryKind(facts.category), [title, summary], facts, from);

export function readMemory(row: MemoryRow) {
  const { texts, facts } = unpack<Omit<Interaction, 'prompt' | 'thought' | 'response'>>(row);
  const [prompt = '', thought = '', response = ''] = texts;
  return { ...facts, prompt, thought, response };
}

export function readSummary(row: MemoryRow) {
  const { texts, facts } = unpack<Omit<Summary, 'title' | 'summary'>>(row);
  const [title = '', summary = ''] = texts;
  return { ...facts, title, summary };
}
