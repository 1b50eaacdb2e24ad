/** One word for a POSIX shell, whatever it holds. */
export const shellQuote = (word: string) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

// In the home folder, because a copy inside a repository would be pushed along with it.
const CLI_FILE = '~/bulkhead.mjs';

export const EXAMPLE_REPO = 'my-repo';
export const TOKEN_PLACEHOLDER = 'PASTE_YOUR_TOKEN';

export const downloadCommand = (serverUrl: string) =>
  `curl -fsSL ${shellQuote(`${serverUrl}/cli/bulkhead.mjs`)} -o ${CLI_FILE}`;

export const environmentCommand = (serverUrl: string, token = TOKEN_PLACEHOLDER) =>
  `export BULKHEAD_URL=${shellQuote(serverUrl)} BULKHEAD_TOKEN=${shellQuote(token)}`;

export const cliCommand = (...words: string[]) => ['node', CLI_FILE, ...words.map(shellQuote)].join(' ');

/** Naming the tenant makes another tenant's token fail, instead of pushing there. */
export const pushCommand = (tenant: string, repo = EXAMPLE_REPO) =>
  cliCommand('push', '--tenant', tenant, '--repo', repo);

export const searchCommand = (tenant: string) =>
  cliCommand('search', '--tenant', tenant, 'how are errors handled');
