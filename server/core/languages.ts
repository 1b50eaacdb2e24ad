/** Each language's file endings, and the whole names of files that have none. */
const ENDINGS = {
  bash: 'sh bash',
  c: 'c h',
  cpp: 'cc cpp cxx c++ hh hpp hxx h++ ipp',
  csharp: 'cs csx',
  css: 'css scss less',
  docx: 'docx',
  go: 'go',
  html: 'html htm xhtml',
  java: 'java',
  javascript: 'js jsx mjs cjs',
  json: 'json jsonc jsonl',
  kotlin: 'kt kts',
  markdown: 'md mdx markdown',
  pdf: 'pdf',
  php: 'php phtml',
  python: 'py pyi pyw',
  ruby: 'rb rake gemspec gemfile rakefile',
  rust: 'rs',
  sql: 'sql',
  swift: 'swift',
  text: 'txt rst adoc',
  toml: 'toml',
  typescript: 'ts tsx mts cts',
  xml: 'xml',
  yaml: 'yaml yml',
} as const;

export type Language = keyof typeof ENDINGS;
export const LANGUAGES = Object.keys(ENDINGS) as [Language, ...Language[]];

const BY_ENDING = new Map(
  LANGUAGES.flatMap((language) => ENDINGS[language].split(' ').map((ending) => [ending, language] as const)),
);

export const languageOf = (path: string): Language | undefined =>
  BY_ENDING.get(path.slice(Math.max(path.lastIndexOf('.'), path.lastIndexOf('/')) + 1).toLowerCase());
