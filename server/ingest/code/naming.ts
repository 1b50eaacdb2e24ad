// What a syntax node defines, in the terms that all the grammars share.
import type { Node } from 'web-tree-sitter';
import type { DefinitionKind, NodeTypes } from './grammars';

const FUNCTION_VALUE = /^(arrow_function|function_expression|generator_function)$/;
const PARENT_LIST =
  /^(class_heritage|extends_clause|extends_type_clause|extends_interfaces|type_list|superclass|base_list|base_class_clause|base_clause|trait_bounds|argument_list)$/;
const NO_PARENT = /^(comment|access_specifier|implements_clause|keyword_argument|lifetime|virtual)$/;
const GO_TYPES: Record<string, DefinitionKind> = { struct_type: 'struct', interface_type: 'interface' };

const field = (node: Node | null | undefined, ...names: string[]) =>
  names.reduce<Node | null>((found, name) => found ?? node?.childForFieldName(name) ?? null, null);

/** `*ns::Outer<T>::name` gives `ns`, `Outer` and `name`. */
function segmentsOf(node: Node | null | undefined): string[] {
  let text = node?.text.slice(0, 500) ?? '';
  const operator = /\boperator\b.*/.exec(text)?.[0];
  if (operator) text = text.replace(operator, '');
  for (let before = ''; before !== text;)
    [before, text] = [text, text.replace(/<[^<>]*>|\[[^[\]]*\]|\([^()]*\)/g, '')];
  const segments = text.split(/\.|::|\\/).map((segment) => segment.replace(/^[\s*&'"]+|[\s'"]+$/g, ''));
  return [...segments, operator ?? ''].filter((segment) => segment && segment !== 'prototype');
}

/** C wraps a name in its pointers and parameters. */
function innermostDeclarator(node: Node) {
  let inner = field(node, 'declarator');
  while (inner?.type.endsWith('_declarator')) inner = field(inner, 'declarator') ?? inner.lastNamedChild;
  return inner;
}

function parentOf(type: Node): Node | null | undefined {
  // A Go struct takes on the fields and methods of one that it embeds.
  if (type.type === 'struct_type')
    return field(
      type.firstNamedChild?.namedChildren.find((member) => !field(member, 'name')),
      'type',
    );
  let node = type.namedChildren.find((child) => PARENT_LIST.test(child.type));
  // C# lists a class's interfaces with its parent; only their names tell them apart.
  if (
    node?.type === 'base_list' &&
    type.type !== 'interface_declaration' &&
    /^:\s*I[A-Z][a-z]/.test(node.text)
  )
    return undefined;
  while (node && PARENT_LIST.test(node.type))
    node = node.namedChildren.find((child) => !NO_PARENT.test(child.type));
  return node;
}

/** `memo(() => {})` is as much a function as its argument is. */
function kindOfValue(value: Node | null): DefinitionKind | undefined {
  if (value?.type === 'class') return 'class';
  const isWrapper = value?.type === 'call_expression' && field(value, 'function')?.type === 'identifier';
  const inner = isWrapper ? field(value, 'arguments')?.firstNamedChild : value;
  // Bundlers list a module's exports as `name: () => name`, which only points at a definition.
  const isPointer = field(inner, 'body')?.type === 'identifier' && field(inner, 'parameters')?.text === '()';
  return FUNCTION_VALUE.test(inner?.type ?? '') && !isPointer ? 'function' : undefined;
}

/** The type that a function is declared for from outside it: a Go receiver, `A::f` or `A.prototype.f`. */
function ownerOf(node: Node, nameNode: Node) {
  const receiver = field(field(node, 'receiver')?.firstNamedChild, 'type');
  if (receiver) return segmentsOf(receiver).at(-1);
  const isQualified = nameNode.type === 'qualified_identifier' || nameNode.text.includes('.prototype.');
  return isQualified ? segmentsOf(nameNode).at(-2) : undefined;
}

/** Undefined for a node that defines nothing after all, such as `struct point p;` or `const n = 1`. */
export function describe(node: Node, role: keyof NodeTypes) {
  const value =
    role === 'binding' ? field(node, 'value', 'right') : role === 'type' ? field(node, 'type') : null;
  const named = role === 'signature' ? 'function' : role;
  const kind = named === 'binding' ? kindOfValue(value) : (GO_TYPES[value?.type ?? ''] ?? named);
  if (!kind || (/_specifier$|^mod_item$/.test(node.type) && !field(node, 'body'))) return undefined;
  const nameNode =
    role === 'impl'
      ? field(node, 'type')
      : (field(node, 'name', 'property', 'key', 'left') ?? innermostDeclarator(node));
  if (!nameNode || nameNode.type.endsWith('_pattern')) return undefined;
  const assigned = segmentsOf(nameNode).at(-1);
  // `module.exports = function name() {}`, and Ruby's operators, which are all punctuation.
  const name =
    assigned === 'exports' ? (field(value, 'name')?.text ?? assigned) : (assigned ?? nameNode.text);
  const isAbstract = node.type === 'method_declaration' && !field(node, 'body');
  return {
    kind,
    name: name.slice(0, 200),
    nameNode,
    className: kind === 'function' ? ownerOf(node, nameNode) : undefined,
    extends: ['class', 'interface', 'struct'].includes(kind)
      ? segmentsOf(parentOf(value ?? node)).at(-1)
      : undefined,
    isHome: !(isAbstract || ['signature', 'impl', 'namespace'].includes(role)),
  };
}
