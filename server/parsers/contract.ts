/** What a parser is given. Line ends are `\n`. */
export interface ParserFile {
  repoSlug: string;
  sourcePath: string;
  content: string;
}

interface ParserContext {
  tenantContext: { tenantId: string; repoSlug: string };
}

/** The part of a `parsed-chunk-v1` record that is a parser's to decide. */
interface ParserPiece {
  content: string;
  name?: string;
  kind?: string;
  line_start?: number;
  line_end?: number;
  className?: string;
  extends?: string;
  customMeta?: object;
}

/** A bundle's default export. */
type Parser = (file: ParserFile, context: ParserContext) => ParserPiece[] | Promise<ParserPiece[]>;

/** The shapes of Neo.mjs's parsers. */
interface NeoParser {
  parseIngestionFile?: Parser;
  parse?(content: string, sourcePath: string, type: string, hierarchy: object): unknown;
  prototype?: NeoParser;
}

/**
 * Calls a module in whichever shape it has, and gives its answer as JSON.
 * The sandbox evaluates this function's text, so it must refer to nothing outside itself.
 */
export async function callParser(module: Record<string, unknown>, file: ParserFile, tenantId: string) {
  const context = { tenantContext: { tenantId, repoSlug: file.repoSlug } };
  const hasMethod = (parser?: NeoParser) =>
    typeof (parser?.parseIngestionFile ?? parser?.parse) === 'function';
  let parser = (module.default ?? module.ParserClass ?? module) as NeoParser;
  if (!hasMethod(parser) && hasMethod(parser.prototype)) parser = new (parser as new () => NeoParser)();

  let pieces: unknown;
  if (parser.parseIngestionFile) {
    pieces = await parser.parseIngestionFile(file, context);
  } else if (parser.parse) {
    pieces = await parser.parse(file.content, file.sourcePath, 'src', {});
    if (Array.isArray(pieces)) {
      // As with a raw entry, keys that no record has are ignored.
      const kept = ['name', 'content', 'line_start', 'line_end', 'className', 'extends', 'customMeta'];
      pieces = pieces.map((piece) => ({
        ...Object.fromEntries(kept.map((key) => [key, piece[key] ?? undefined])),
        kind: piece.kind ?? piece.type,
        sourcePath: piece.source,
      }));
    }
  } else if (typeof parser === 'function') {
    pieces = await (parser as Parser)(file, context);
  } else {
    throw new Error('the module exports no default function, parseIngestionFile or parse');
  }
  return JSON.stringify(pieces) ?? 'null';
}
