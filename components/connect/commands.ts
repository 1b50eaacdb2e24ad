/** One word for a POSIX shell, whatever it holds. */
export const shellQuote = (word: string) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

const CLI = 'node bulkhead.mjs';

export const EXAMPLE_REPO = 'my-repo';

export const downloadCommand = (serverUrl: string, to = 'bulkhead.mjs') =>
  `curl -fsSL ${shellQuote(`${serverUrl}/cli/bulkhead.mjs`)} -o ${to}`;

export const environmentCommand = (serverUrl: string, token: string) =>
  `export BULKHEAD_URL=${shellQuote(serverUrl)} BULKHEAD_TOKEN=${shellQuote(token)}`;

export const cliCommand = (...words: string[]) => [CLI, ...words.map(shellQuote)].join(' ');

export const pushCommand = (repo = EXAMPLE_REPO) => cliCommand('push', '--repo', repo);

export const searchCommand = () => cliCommand('search', 'how are errors handled');
