import { createRequire } from 'node:module';
import { memoize, once } from 'es-toolkit';
import { Language, type Node, Parser } from 'web-tree-sitter';
import { lineStarts } from '@/server/ingest/split-lines';
import { type DefinitionKind, GRAMMARS, type Grammar, type NodeTypes } from './grammars';
import { describe } from './naming';

export interface Definition {
  name: string;
  kind: DefinitionKind;
  className: string | undefined;
  extends: string | undefined;
  /** False for a signature, an `impl` block or a namespace, which only repeat a name. */
  isHome: boolean;
  /** Offsets in the text. `start` and `end` take in whole lines, comments above and blank lines below. */
  start: number;
  afterComments: number;
  nameAt: number;
  end: number;
}

/** Lines of these belong to the definition below them. */
const PREAMBLE = [
  'comment',
  'line_comment',
  'block_comment',
  'decorator',
  'attribute_item',
  'template_parameter_list',
];
const HAS_METHODS = new Set<DefinitionKind>(['class', 'interface', 'struct', 'enum', 'impl', 'module']);

const startRuntime = once(() => Parser.init());

const parserFor = memoize(async (grammar: Grammar) => {
  await startRuntime();
  const file = createRequire(import.meta.url).resolve(
    `@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`,
  );
  return new Parser().setLanguage(await Language.load(file));
});

const rolesIn = memoize(
  (grammar: Grammar) =>
    new Map(
      Object.entries(GRAMMARS[grammar]).flatMap(([role, types]) =>
        types.split(' ').map((type) => [type, role as keyof NodeTypes] as const),
      ),
    ),
);

/** Some nodes take in their line break. */
const lastRow = ({ endPosition: { row, column } }: Node) => (column === 0 ? row - 1 : row);

function definitionsUnder(root: Node, text: string, roles: Map<string, keyof NodeTypes>) {
  const starts = lineStarts(text);
  const startOf = (row: number) => starts[row] ?? text.length;
  /** The first row of the comments that end on a row. */
  const preambles = new Map<number, number>();
  const topOf = ({ startPosition: { row } }: Node) => preambles.get(row - 1) ?? row;
  function endOf(node: Node) {
    let row = lastRow(node) + 1;
    while (row < starts.length && !text.slice(startOf(row), startOf(row + 1)).trim()) row++;
    return startOf(row);
  }
  const definitions: Definition[] = [];
  const enclosing: { definition: Definition; endIndex: number }[] = [];

  for (const node of root.descendantsOfType([...roles.keys(), ...PREAMBLE])) {
    const role = roles.get(node.type);
    if (!role) {
      const before = text.slice(startOf(node.startPosition.row), node.startIndex);
      const isAlone =
        /^\s*(template\s*)?$/.test(before) &&
        !/\S/.test(text.slice(node.endIndex, startOf(lastRow(node) + 1)));
      if (isAlone) preambles.set(lastRow(node), topOf(node));
      continue;
    }
    const described = node.isNamed && describe(node, role);
    if (!described) continue;
    while ((enclosing.at(-1)?.endIndex ?? text.length + 1) <= node.startIndex) enclosing.pop();
    const outer = enclosing.at(-1)?.definition;
    const owner = outer && HAS_METHODS.has(outer.kind) ? outer : undefined;
    const { nameNode, ...definition } = {
      ...described,
      start: startOf(topOf(node)),
      afterComments: startOf(node.startPosition.row),
      nameAt: described.nameNode.startIndex,
      end: endOf(node),
    };
    if (definition.kind === 'function' && (owner || definition.className)) {
      definition.kind = 'method';
      definition.className ??= owner?.name;
      definition.extends = owner?.extends;
    } else if (HAS_METHODS.has(definition.kind)) definition.className = definition.name;
    definitions.push(definition);
    enclosing.push({ definition, endIndex: node.endIndex });
  }
  return definitions;
}

/** A source file's definitions, each before those inside it. Syntax errors cost only the ones that they touch. */
export async function outline(grammar: Grammar, text: string): Promise<Definition[]> {
  const tree = (await parserFor(grammar)).parse(text);
  try {
    return tree ? definitionsUnder(tree.rootNode, text, rolesIn(grammar)) : [];
  } finally {
    tree?.delete();
  }
}
