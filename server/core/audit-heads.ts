// Shared by the CLI and the console, so it imports nothing of Node's.

/** The chain of what belongs to no tenant. No tenant slug can look like it. */
export const DEPLOYMENT_CHAIN = '_deployment';

export interface ChainHead {
  chain: string;
  seq: number;
  hash: string;
}

export interface ChainFault {
  chain: string;
  seq: number;
  problem: 'altered' | 'missing' | 'rewritten';
}

const PROBLEMS = {
  altered: 'has been altered',
  missing: 'is missing',
  rewritten: 'differs from the saved head: the chain was rewritten at or before it',
};

export const describeFault = ({ chain, seq, problem }: ChainFault) =>
  `Row ${seq} of ${chain} ${PROBLEMS[problem]}.`;

/** Reads an exported file. An empty one is refused, because checking against it would prove nothing. */
export function readHeads(text: string): ChainHead[] {
  try {
    const { heads } = JSON.parse(text);
    if (Array.isArray(heads) && heads.length > 0) return heads;
  } catch {}
  throw new Error(
    'That is not a file of chain heads: it must be JSON with a "heads" list, as it was exported.',
  );
}
