import { type Language, languageOf } from '@/server/core/languages';

export type DefinitionKind =
  | 'function'
  | 'method'
  | 'class'
  | 'interface'
  | 'struct'
  | 'enum'
  | 'type'
  | 'impl'
  | 'module'
  | 'namespace';

/** Node types by what they define. A `signature` has no body; a `binding` counts if it names a function or class. */
export type NodeTypes = Partial<Record<DefinitionKind | 'signature' | 'binding', string>>;

const JAVASCRIPT = {
  function: 'function_declaration generator_function_declaration method_definition',
  class: 'class_declaration',
  binding: 'variable_declarator assignment_expression pair field_definition',
};

const TYPESCRIPT = {
  ...JAVASCRIPT,
  class: 'class_declaration abstract_class_declaration',
  interface: 'interface_declaration',
  enum: 'enum_declaration',
  type: 'type_alias_declaration',
  namespace: 'internal_module',
  signature: 'function_signature abstract_method_signature',
  binding: 'variable_declarator assignment_expression pair public_field_definition',
};

const JAVA = {
  function: 'method_declaration constructor_declaration',
  class: 'class_declaration record_declaration',
  interface: 'interface_declaration',
  enum: 'enum_declaration',
};

/** By the name of the grammar's file. */
export const GRAMMARS = {
  javascript: JAVASCRIPT,
  typescript: TYPESCRIPT,
  tsx: TYPESCRIPT,
  python: { function: 'function_definition', class: 'class_definition' },
  go: { function: 'function_declaration method_declaration', type: 'type_spec type_alias' },
  rust: {
    function: 'function_item macro_definition',
    signature: 'function_signature_item',
    struct: 'struct_item union_item',
    enum: 'enum_item',
    interface: 'trait_item',
    type: 'type_item',
    impl: 'impl_item',
    namespace: 'mod_item',
  },
  java: JAVA,
  'c-sharp': { ...JAVA, function: `${JAVA.function} local_function_statement`, struct: 'struct_declaration' },
  cpp: {
    function: 'function_definition preproc_function_def',
    class: 'class_specifier',
    struct: 'struct_specifier union_specifier',
    enum: 'enum_specifier',
    type: 'type_definition alias_declaration',
  },
  ruby: { function: 'method singleton_method', class: 'class', module: 'module' },
  php: {
    function: 'function_definition method_declaration',
    class: 'class_declaration trait_declaration',
    interface: 'interface_declaration',
    enum: 'enum_declaration',
  },
  bash: { function: 'function_definition' },
} satisfies Record<string, NodeTypes>;

export type Grammar = keyof typeof GRAMMARS;

const BY_LANGUAGE: Partial<Record<Language, Grammar>> = { c: 'cpp', csharp: 'c-sharp' };
const BY_INTERPRETER: Record<string, Grammar> = { sh: 'bash', node: 'javascript' };
const SHEBANG = /^#!.{0,60}?\b(bash|sh|python|node|ruby|php)[\d.]*\s/;

export function grammarFor(path: string, text: string): Grammar | undefined {
  if (/\.tsx$/i.test(path)) return 'tsx';
  const language = languageOf(path);
  const name = language ?? SHEBANG.exec(text)?.[1] ?? '';
  if (Object.hasOwn(GRAMMARS, name)) return name as Grammar;
  return language ? BY_LANGUAGE[language] : BY_INTERPRETER[name];
}
