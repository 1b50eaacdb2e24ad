import { isPlainObject } from 'es-toolkit';
import { checkJsonLimits } from '@/server/core/json-limits';
import type { Manifest } from '@/server/core/parser-package';
import { RAW_DEFAULTS } from '@/server/core/record';
import type { ParserFile } from './contract';

export type Fields = Record<string, unknown>;

/** These cost the server something; a parser's own error does not. */
const BREACHES = ['time', 'memory', 'stack', 'output'] as const;

export interface Failure {
  /** Safe to show to an operator, unlike the message, which may quote the file. */
  kind: (typeof BREACHES)[number] | 'error' | 'claim';
  message: string;
  /** The piece that named another owner or path. */
  claim?: Fields;
}

export const isBreach = ({ kind }: Failure) => BREACHES.some((breach) => breach === kind);

export class ParserFault extends Error {
  constructor(
    readonly kind: Failure['kind'],
    message: string,
    readonly claim?: Fields,
  ) {
    super(message);
  }
}

/** Completes a parser's untrusted answer into records of the one file that it was given. They are not yet validated. */
export function recordsOf(
  answer: string,
  file: ParserFile,
  tenantId: string,
  manifest: Pick<Manifest, 'id' | 'version'>,
  mostPieces = Number.POSITIVE_INFINITY,
): Fields[] {
  checkJsonLimits(answer);
  const pieces: unknown = JSON.parse(answer);
  if (!Array.isArray(pieces) || !pieces.every(isPlainObject))
    throw new ParserFault('error', 'it must return an array of objects');
  if (pieces.length > mostPieces)
    throw new ParserFault(
      'output',
      `it returned ${pieces.length} pieces; the limit for this file is ${mostPieces}`,
    );

  const place: Fields = { tenantId, repoSlug: file.repoSlug, sourcePath: file.sourcePath };
  return pieces.map((piece: Fields) => {
    const claimed = [...Object.keys(place), 'visibility', 'originAgentIdentity'].find(
      (field) => piece[field] !== undefined && piece[field] !== place[field],
    );
    if (claimed) {
      const value = JSON.stringify(piece[claimed]).slice(0, 100);
      throw new ParserFault(
        'claim',
        `it claimed ${claimed} ${value}, which is not a parser's to decide`,
        piece,
      );
    }
    const stamp = { ...place, parserId: manifest.id, parserVersion: manifest.version };
    return { ...RAW_DEFAULTS, name: file.sourcePath, ...piece, ...stamp };
  });
}
