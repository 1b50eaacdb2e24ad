import { once } from 'es-toolkit';
import type { LanguageInput } from 'shiki/core';

const grammars = {
  c: () => import('shiki/langs/c.mjs'),
  cpp: () => import('shiki/langs/cpp.mjs'),
  csharp: () => import('shiki/langs/csharp.mjs'),
  css: () => import('shiki/langs/css.mjs'),
  docker: () => import('shiki/langs/docker.mjs'),
  go: () => import('shiki/langs/go.mjs'),
  html: () => import('shiki/langs/html.mjs'),
  java: () => import('shiki/langs/java.mjs'),
  javascript: () => import('shiki/langs/javascript.mjs'),
  json: () => import('shiki/langs/json.mjs'),
  kotlin: () => import('shiki/langs/kotlin.mjs'),
  markdown: () => import('shiki/langs/markdown.mjs'),
  php: () => import('shiki/langs/php.mjs'),
  python: () => import('shiki/langs/python.mjs'),
  ruby: () => import('shiki/langs/ruby.mjs'),
  rust: () => import('shiki/langs/rust.mjs'),
  scss: () => import('shiki/langs/scss.mjs'),
  shellscript: () => import('shiki/langs/shellscript.mjs'),
  sql: () => import('shiki/langs/sql.mjs'),
  swift: () => import('shiki/langs/swift.mjs'),
  toml: () => import('shiki/langs/toml.mjs'),
  tsx: () => import('shiki/langs/tsx.mjs'),
  typescript: () => import('shiki/langs/typescript.mjs'),
  xml: () => import('shiki/langs/xml.mjs'),
  yaml: () => import('shiki/langs/yaml.mjs'),
} satisfies Record<string, LanguageInput>;

type Language = keyof typeof grammars;

const extensions: Record<Language, readonly string[]> = {
  c: ['c', 'h'],
  cpp: ['cpp', 'cc', 'cxx', 'hpp', 'hh'],
  csharp: ['cs'],
  css: ['css'],
  docker: ['dockerfile'],
  go: ['go'],
  html: ['html', 'htm', 'vue', 'svelte'],
  java: ['java'],
  javascript: ['js', 'mjs', 'cjs', 'jsx'],
  json: ['json', 'jsonc', 'jsonl'],
  kotlin: ['kt', 'kts'],
  markdown: ['md', 'mdx', 'markdown'],
  php: ['php'],
  python: ['py', 'pyi'],
  ruby: ['rb'],
  rust: ['rs'],
  scss: ['scss'],
  shellscript: ['sh', 'bash', 'zsh'],
  sql: ['sql'],
  swift: ['swift'],
  toml: ['toml'],
  tsx: ['tsx'],
  typescript: ['ts', 'mts', 'cts'],
  xml: ['xml', 'svg'],
  yaml: ['yaml', 'yml'],
};

function languageOf(path: string): Language | undefined {
  const extension = path.toLowerCase().split(/[./]/).at(-1) ?? '';
  return (Object.keys(extensions) as Language[]).find((language) => extensions[language].includes(extension));
}

// The JavaScript engine, because the content security policy allows no WebAssembly.
const loadHighlighter = once(async () => {
  const [{ createHighlighterCore }, { createJavaScriptRegexEngine }] = await Promise.all([
    import('shiki/core'),
    import('shiki/engine/javascript'),
  ]);
  return createHighlighterCore({
    engine: createJavaScriptRegexEngine({ forgiving: true }),
    themes: [import('shiki/themes/github-light-default.mjs'), import('shiki/themes/github-dark-default.mjs')],
    langs: [],
  });
});

export interface Token {
  text: string;
  color?: string;
}

// Grammars run on the main thread over tenants' text, so the work is bounded. The rest stays plain.
const MAX_LINES = 500;
const MAX_LINE_LENGTH = 500;

/** Tokens for each line, or for the first lines of a long text. Empty when the language is unknown. */
export async function highlight(code: string, path: string): Promise<Token[][]> {
  const lang = languageOf(path);
  if (!lang) return [];

  const highlighter = await loadHighlighter();
  await highlighter.loadLanguage(grammars[lang]);
  // One text per task, so that a page of search results does not freeze input.
  await new Promise((resolve) => setTimeout(resolve));

  const lines = highlighter.codeToTokensWithThemes(code.split(/\r?\n/, MAX_LINES).join('\n'), {
    lang,
    themes: { light: 'github-light-default', dark: 'github-dark-default' },
    tokenizeMaxLineLength: MAX_LINE_LENGTH,
    // A grammar is compiled during its first line, which on a slow device outlasts the default of 500 ms.
    tokenizeTimeLimit: 5000,
  });
  return lines.map((tokens) =>
    tokens.map(({ content, variants: { light, dark } }) => ({
      text: content,
      color: light?.color && dark?.color ? `light-dark(${light.color}, ${dark.color})` : undefined,
    })),
  );
}
