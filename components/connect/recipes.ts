// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these placeholders are for other programs to fill
import {
  cliCommand,
  downloadCommand,
  environmentCommand,
  pushCommand,
  searchCommand,
  shellQuote,
  TOKEN_PLACEHOLDER,
} from './commands';

interface Setup {
  serverUrl: string;
  tenant: string;
  repo: string;
}

interface Recipe {
  title: string;
  description: string;
  snippets: { title: string; code: string; command?: boolean }[];
}

const command = (title: string, code: string) => ({ title, code, command: true });
const jsonFile = (title: string, value: object) => ({ title, code: JSON.stringify(value, null, 2) });

/** A JSON string is also a YAML scalar, for a line that YAML would otherwise read as its own syntax. */
const yamlScalar = (text: string) =>
  /^[\w ~./=-]+$/.test(text.replace(/:(?=\S)/g, '')) ? text : JSON.stringify(text);

const setEnvironment = ({ serverUrl }: Setup) =>
  command('Set the environment', environmentCommand(serverUrl));

const getCli = (setup: Setup): Recipe => ({
  title: 'Get the CLI',
  description: 'It is one file with no dependencies, served by this deployment. It needs Node 26 or later.',
  snippets: [command('Download', downloadCommand(setup.serverUrl)), setEnvironment(setup)],
});

const cli = (setup: Setup): Recipe[] => [
  getCli(setup),
  {
    title: 'Push and search',
    description:
      'Push from the top of your repository. The repo then matches that folder: files that are gone from it are deleted. .gitignore and .bulkheadignore are honoured.',
    snippets: [
      command('Push', pushCommand(setup.tenant, setup.repo)),
      command('Search', searchCommand(setup.tenant)),
    ],
  },
];

const hook = (setup: Setup): Recipe[] => [
  getCli(setup),
  {
    title: 'Install the pre-push hook',
    description:
      'Run it once in each clone. Every git push then updates the repo here too. Keep both variables in your shell profile, so that the hook finds them.',
    snippets: [
      command(
        'Install the hook',
        cliCommand('hook', 'install', '--tenant', setup.tenant, '--repo', setup.repo),
      ),
    ],
  },
];

function ci({ serverUrl, tenant, repo }: Setup): Recipe[] {
  const [download, push] = [downloadCommand(serverUrl), pushCommand(tenant, repo)].map(yamlScalar);
  const github = `name: Bulkhead
on:
  push:
    branches: [main]
concurrency: bulkhead
permissions:
  contents: read
jobs:
  push:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - run: ${download}
      - run: ${push}
        env:
          BULKHEAD_URL: ${yamlScalar(serverUrl)}
          BULKHEAD_TOKEN: \${{ secrets.BULKHEAD_TOKEN }}`;
  const gitlab = `bulkhead:
  image: node:26
  resource_group: bulkhead
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    BULKHEAD_URL: ${yamlScalar(serverUrl)}
  script:
    - ${download}
    - ${push}`;
  return [
    {
      title: 'GitHub Actions',
      description: 'Store a token with kb:write as the repository secret BULKHEAD_TOKEN.',
      snippets: [{ title: '.github/workflows/bulkhead.yml', code: github }],
    },
    {
      title: 'GitLab CI',
      description: 'Store a token with kb:write as the masked CI/CD variable BULKHEAD_TOKEN.',
      snippets: [{ title: '.gitlab-ci.yml', code: gitlab }],
    },
  ];
}

const addToClaude = (name: string, url: string) =>
  command(
    'Add the server',
    `claude mcp add --transport http ${name} ${shellQuote(url)} --header "Authorization: Bearer $BULKHEAD_TOKEN"`,
  );

function mcp(setup: Setup): Recipe[] {
  const url = `${setup.serverUrl}/mcp`;
  const name = `bulkhead-${setup.tenant}`;
  const reaching = (token: string) => ({ url, headers: { Authorization: `Bearer ${token}` } });
  return [
    {
      title: 'Claude Code',
      description: 'Run both in your project, then check the connection with /mcp.',
      snippets: [setEnvironment(setup), addToClaude(name, url)],
    },
    {
      title: 'Cursor',
      description: 'Set BULKHEAD_TOKEN in the environment that starts Cursor. The file holds no secret.',
      snippets: [jsonFile('.cursor/mcp.json', { mcpServers: { [name]: reaching('${env:BULKHEAD_TOKEN}') } })],
    },
    {
      title: 'VS Code',
      description: 'VS Code asks for the token on the first start. The file holds no secret.',
      snippets: [
        jsonFile('.vscode/mcp.json', {
          inputs: [{ type: 'promptString', id: name, description: 'Bulkhead token', password: true }],
          servers: { [name]: { type: 'http', ...reaching(`\${input:${name}}`) } },
        }),
      ],
    },
    {
      title: 'Other clients',
      description: 'Any client that speaks Streamable HTTP and can send a header. Keep this file out of git.',
      snippets: [
        jsonFile('mcp.json', { mcpServers: { [name]: { type: 'http', ...reaching(TOKEN_PLACEHOLDER) } } }),
      ],
    },
  ];
}

const MEMORY_HABITS = `Before a task, look for earlier work with query_summaries and query_raw_memories.
Read on with get_session_memories, or list past sessions with get_all_summaries.
After each turn, call add_memory with the prompt, your reasoning and your response.
At the end of a session, call save_session_summary.
Call purge_session only when asked to forget a session.`;

const memory = (setup: Setup): Recipe[] => [
  {
    title: 'The memory endpoint',
    description:
      '/mcp serves the memory tools with all the others, and /mc/mcp serves them alone. The token needs memory:read and memory:write.',
    snippets: [
      setEnvironment(setup),
      addToClaude(`bulkhead-${setup.tenant}-memory`, `${setup.serverUrl}/mc/mcp`),
    ],
  },
  {
    title: 'The memory tools',
    description: 'Tell your agent when to use them. A memory is private unless it is saved for the team.',
    snippets: [{ title: 'AGENTS.md', code: MEMORY_HABITS }],
  },
];

export const GUIDES = {
  cli: { label: 'CLI', recipes: cli },
  hook: { label: 'Git hook', recipes: hook },
  ci: { label: 'CI', recipes: ci },
  mcp: { label: 'MCP clients', recipes: mcp },
  memory: { label: 'Memory', recipes: memory },
};
