import { setTimeout as sleep } from 'node:timers/promises';
import { createTRPCClient, httpLink } from '@trpc/client';
import type { Command } from 'commander';
import { codeOf, messageOf } from '@/server/core/errors';
import { secretSetting } from '@/server/core/secret-setting';
import type { AppRouter } from '@/server/routers/root';
import { note } from './output';

export interface ClientOptions {
  url?: string;
  tenant?: string;
  json?: boolean;
}

const TRIES = 4;
const LONGEST_WAIT_SECONDS = 60;

/** Waits out a refusal that says when to come back. Nothing was done, so trying again is safe. */
async function patientFetch(url: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  const { origin } = new URL(String(url));
  for (let tries = 1; ; tries++) {
    const response = await fetch(url, init).catch((error) => {
      const cause = codeOf(error.cause) ?? messageOf(error.cause ?? error);
      throw new Error(`${origin} cannot be reached (${cause}). Start the server, or set BULKHEAD_URL.`);
    });
    const seconds = Number(response.headers.get('retry-after') ?? Number.NaN);
    if (tries < TRIES && seconds <= LONGEST_WAIT_SECONDS) {
      note(`The server is busy; trying again in ${seconds} s.`);
      await Promise.all([response.body?.cancel(), sleep(seconds * 1000)]);
    } else if (response.headers.get('content-type')?.includes('json')) {
      return response;
    } else {
      throw new Error(`${origin} answered ${response.status}, and not as Bulkhead does. Check BULKHEAD_URL.`);
    }
  }
}

/** The token comes from the environment only: arguments show in process lists and shell history. */
export function connect(options: ClientOptions) {
  const { env } = process;
  const url = options.url || env.BULKHEAD_URL || `http://127.0.0.1:${env.PORT || 3000}`;
  if (!/^https?:\/\//.test(url) || !URL.canParse(url))
    throw new Error(`The server's URL must start with http:// or https://, not "${url}".`);
  const token = (secretSetting(env, 'BULKHEAD_TOKEN') ?? secretSetting(env, 'NEO_KB_INGEST_TOKEN'))?.trim();
  if (!token) throw new Error('Set BULKHEAD_TOKEN to a token. The console makes them, under Tokens.');
  // Checked here, because fetch's own complaint would print the token.
  if (!/^[ -~]+$/.test(token)) throw new Error('BULKHEAD_TOKEN holds characters that no token has.');
  const link = httpLink({
    url: new URL('/api/trpc', url),
    methodOverride: 'POST',
    headers: { authorization: `Bearer ${token}` },
    fetch: patientFetch,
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

export const tenantCommand = (parent: Command, usage: string, description: string) =>
  clientCommand(parent, usage, description).option('--tenant <slug>', "the tenant, if not the token's own");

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
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const next = await page(cursor);
    items.push(...next.items);
    cursor = next.nextCursor;
  }
  return items;
}
