import { createTRPCClient, httpLink, splitLink } from '@trpc/client';
import { type Command, Option } from 'commander';
import { secretSetting } from '@/server/core/secret-setting';
import type { AppRouter } from '@/server/routers/root';
import { patientFetches } from './patient-fetch';

export interface ClientOptions {
  url?: string;
  tenant?: string;
  json?: boolean;
}

/** The token comes from the environment only: arguments show in process lists and shell history. */
export function connect(options: ClientOptions, { patienceSeconds = 15 } = {}) {
  const { env } = process;
  const url = options.url || env.BULKHEAD_URL || `http://127.0.0.1:${env.PORT || 3000}`;
  if (!/^https?:\/\//.test(url) || !URL.canParse(url))
    throw new Error(`The server's URL must start with http:// or https://, not "${url}".`);
  const token = (secretSetting(env, 'BULKHEAD_TOKEN') ?? secretSetting(env, 'NEO_KB_INGEST_TOKEN'))?.trim();
  if (!token) throw new Error('Set BULKHEAD_TOKEN to a token. The console makes them, under Tokens.');
  // Checked here, because fetch's own complaint would print the token.
  if (!/^[ -~]+$/.test(token)) throw new Error('BULKHEAD_TOKEN holds characters that no token has.');
  const fetchFor = patientFetches(patienceSeconds);
  const linkFor = (isRepeatable: boolean) =>
    httpLink<AppRouter>({
      url: new URL('/api/trpc', url),
      methodOverride: 'POST',
      headers: { authorization: `Bearer ${token}` },
      fetch: fetchFor(isRepeatable),
    });
  const link = splitLink<AppRouter>({
    condition: ({ type, path }) => type === 'query' || path === 'ingest',
    true: linkFor(true),
    false: linkFor(false),
  });
  return createTRPCClient<AppRouter>({ links: [link] });
}

export type Client = ReturnType<typeof connect>;

export const plainCommand = (parent: Command, usage: string, description: string) =>
  parent.command(usage).description(description).option('--json', 'print the result as JSON');

export const clientCommand = (parent: Command, usage: string, description: string) =>
  plainCommand(parent, usage, description).option(
    '--url <url>',
    "the server's address (default: BULKHEAD_URL, else http://127.0.0.1:3000)",
  );

export const TENANT_OPTION = new Option('--tenant <slug>', "the tenant, if not the token's own");

export const tenantCommand = (parent: Command, usage: string, description: string) =>
  clientCommand(parent, usage, description).addOption(TENANT_OPTION);

/** The named tenant, or else the one that the token belongs to. */
export async function tenantOf(client: Client, { tenant }: ClientOptions) {
  const slug = tenant ?? (await client.me.query()).token?.tenantId;
  if (!slug) throw new Error('Name a tenant with --tenant: this token belongs to none.');
  return slug;
}

export async function allPages<Item>(
  page: (cursor?: string) => Promise<{ items: Item[]; nextCursor: string | null }>,
) {
  const items: Item[] = [];
  for (let cursor: string | null | undefined; cursor !== null;) {
    const next = await page(cursor);
    items.push(...next.items);
    cursor = next.nextCursor;
  }
  return items;
}
