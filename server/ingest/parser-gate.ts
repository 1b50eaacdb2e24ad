import { once } from 'es-toolkit';
import type { TenantGrant } from '@/server/core/grant';
import { LIMITS } from '@/server/core/limits';
import type { PushError } from '@/server/core/push-report';
import { falseClaims, type Stamp } from '@/server/core/stamp';
import { looksBinary } from '@/server/core/text';
import type { Fields } from '@/server/parsers/output';
import type { Parsers } from '@/server/parsers/parsers';
import { pathMatcher } from '@/server/parsers/patterns';
import type { Store } from '@/server/store/store';
import { isStorable, type Piece, type PlannedFile } from './plan-files';

interface PlugIn {
  id: string;
  parserId: string;
  digest: string;
}

/** A file with its raw entry replaced by the parser's records. With an error it has no pieces and is not stored. */
interface Gated {
  file: PlannedFile;
  error?: PushError;
}

const rawPieces = ({ pieces }: PlannedFile) => pieces.filter(({ form }) => form === 'raw');
const entryOf = (file: PlannedFile) => rawPieces(file)[0] as Piece;

const isText = ({ encoding, content }: Fields) => encoding !== 'base64' && !looksBinary(String(content));

/** Why a file cannot be handed to the parser that it names, if it cannot. */
function unfit(file: PlannedFile) {
  const first = entryOf(file).sent;
  if (!isText(first)) return 'a plug-in parser takes only text, and this is binary';
  const isAmbiguous = rawPieces(file).some(
    ({ sent }) => sent.content !== first.content || sent.parserId !== first.parserId,
  );
  return isAmbiguous ? 'another entry has the same path, and other content or another parserId' : undefined;
}

function failed(file: PlannedFile, code: PushError['code'], cause: string): Gated {
  const { fileIndex } = entryOf(file);
  const { sourcePath } = file;
  const error = {
    code,
    message: `files[${fileIndex}] (${sourcePath}): ${cause}`,
    details: { fileIndex, sourcePath },
  };
  return { file: { ...file, pieces: [] }, error };
}

function withRecords(file: PlannedFile, records: Fields[]): Gated {
  const { fileIndex } = entryOf(file);
  const made = records.map((sent, chunkIndex): Piece => ({ form: 'record', sent, fileIndex, chunkIndex }));
  return { file: { ...file, pieces: [...made, ...file.pieces.filter(({ form }) => form === 'record')] } };
}

/** Runs approved plug-in parsers on one push's raw entries. */
export function openGate(store: Store, { lanes, noteOutcome }: Parsers, grant: TenantGrant, stamp: Stamp) {
  const parsers = store.tenantParsers(grant);
  const approved = once(async () =>
    (await parsers.approved()).map((parser) => ({ ...parser, matches: pathMatcher(parser.patterns) })),
  );
  let spentMs = 0;

  async function recordClaims(claim: Fields) {
    const spoofs = falseClaims(grant, stamp, claim).map((spoof) => ({
      ...spoof,
      count: 1,
      outcome: 'rejected' as const,
    }));
    if (spoofs.length === 0) return;
    await store.recordSpoofs(grant, spoofs);
    store.activity.count(grant, { spoofs: spoofs.length });
  }

  /** Settles the first of the files, or more. The parser is loaded anew each time, so a revocation stops it at once. */
  const runSlice = ({ id, parserId }: PlugIn, files: PlannedFile[]) =>
    lanes.take(grant.tenantId, async (run): Promise<Gated[]> => {
      const failAll = (code: PushError['code'], cause: string) =>
        files.map((file) => failed(file, code, `the parser ${parserId} ${cause}`));
      const loaded = await parsers.load(id);
      if ('fault' in loaded) return failAll('KB_PARSER_NOT_REGISTERED', `cannot run: ${loaded.fault}`);
      if (loaded.pause)
        return failAll(
          'KB_FILE_PARSE_FAILED',
          `is paused (${loaded.pause.cause}). Submit a new version, or ask an operator to resume it`,
        );
      if (spentMs > LIMITS.parserPushMs)
        return failAll(
          'KB_FILE_PARSE_FAILED',
          `was not run: this push has used its ${LIMITS.parserPushMs / 1000} s of parsing. Push again to go on`,
        );

      const startedAt = performance.now();
      const outcomes = await run({
        source: loaded.source,
        manifest: loaded.manifest,
        tenantId: stamp.tenantId,
        files: files.map((file) => ({
          repoSlug: file.repoSlug,
          sourcePath: file.sourcePath,
          content: String(entryOf(file).sent.content),
        })),
      });
      spentMs += performance.now() - startedAt;

      const gated: Gated[] = [];
      for (const [at, outcome] of outcomes.entries()) {
        const file = files[at] as PlannedFile;
        await noteOutcome(grant, id, 'failure' in outcome ? outcome.failure : undefined);
        if ('records' in outcome) {
          gated.push(withRecords(file, outcome.records));
          continue;
        }
        if (outcome.failure.claim) await recordClaims(outcome.failure.claim);
        gated.push(
          failed(file, 'KB_FILE_PARSE_FAILED', `the parser ${parserId} failed: ${outcome.failure.message}`),
        );
      }
      return gated;
    });

  return {
    /** An entry gets the parser that it names. One that names none gets the first whose patterns match its path. */
    async choose(files: PlannedFile[]) {
      const chosen = new Map<PlannedFile, PlugIn>();
      const candidates = await approved();
      for (const file of candidates.length > 0 ? files : []) {
        const sent = rawPieces(file)[0]?.sent;
        if (!sent || file.spoiled || !isStorable(file)) continue;
        const plugIn = candidates.find(({ parserId, matches }) =>
          sent.parserId === undefined || sent.parserId === null
            ? matches(file.sourcePath) && isText(sent)
            : sent.parserId === parserId,
        );
        if (plugIn) chosen.set(file, plugIn);
      }
      return chosen;
    },

    /** Answers in the order of the files. Those without a plug-in pass through. */
    async run(files: PlannedFile[], chosen: Map<PlannedFile, PlugIn>): Promise<Gated[]> {
      const settled = new Map<PlannedFile, Gated>();
      for (const file of files.filter((file) => chosen.has(file))) {
        const cause = unfit(file);
        if (cause) settled.set(file, failed(file, 'KB_FILE_PAYLOAD_INVALID', cause));
      }
      for (const plugIn of new Set(chosen.values())) {
        const waiting = files.filter((file) => chosen.get(file) === plugIn && !settled.has(file));
        while (waiting.length > 0) {
          for (const gated of await runSlice(plugIn, waiting))
            settled.set(waiting.shift() as PlannedFile, gated);
        }
      }
      return files.map((file) => settled.get(file) ?? { file });
    },
  };
}

export type ParserGate = ReturnType<typeof openGate>;
