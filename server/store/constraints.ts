import { codeOf } from '@/server/core/errors';

const TWICE = 'it holds a row twice, or one whose id or name is taken';
const ORPHAN = 'it holds a row that refers to one which is not there';

/** In words, for a write that failed because of the rows that it was given. Prisma's own would quote them. */
export function brokenConstraint(error: unknown): string | undefined {
  // A raw query has a code of its own, so the driver's verdict is asked first.
  const kind = Object(error).meta?.driverAdapterError?.cause?.kind;
  if (kind === 'UniqueConstraintViolation' || codeOf(error) === 'P2002') return TWICE;
  return kind === 'ForeignKeyConstraintViolation' || codeOf(error) === 'P2003' ? ORPHAN : undefined;
}
