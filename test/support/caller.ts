import { createTRPCClient, httpLink } from '@trpc/client';
import type { AppRouter } from '@/server/routers/root';

export const password = 'correct horse battery staple';

export const cookiesOf = (response) =>
  response.headers
    .getSetCookie()
    .map((cookie) => cookie.split(';')[0])
    .join('; ');

/** One credential, at every door. */
export class Caller {
  constructor(url, headers) {
    this.url = url;
    this.headers = headers;
    this.trpc = createTRPCClient<AppRouter>({
      links: [httpLink({ url: `${url}/api/trpc`, methodOverride: 'POST', headers })],
    });
  }

  /** A body of text or bytes is sent as it is. */
  async send(method, path, body = undefined, headers = {}) {
    const response = await fetch(this.url + path, {
      method,
      headers: {
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
        ...this.headers,
        ...headers,
      },
      body: typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body),
    });
    const text = await response.text();
    return {
      status: response.status,
      headers: response.headers,
      text,
      body: JSON.parse(/(?:^|\n)data: ([^\n]*)/.exec(text)?.[1] ?? text),
    };
  }

  rest(method, route, body = undefined, headers = {}) {
    return this.send(method, `/api/v1${route}`, body, headers);
  }

  tool(name, input = {}, path = '/mcp') {
    return this.send('POST', path, {
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name, arguments: input },
    });
  }

  /** Pushes `{ path: text }` as raw files. */
  push(files, envelope = {}) {
    const entries = Object.entries(files).map(([sourcePath, content]) => ({ sourcePath, content }));
    return this.trpc.ingest.mutate({ repoSlug: 'repo', files: entries, ...envelope });
  }

  async search(query, options = {}) {
    return (await this.trpc.search.query({ query, ...options })).results;
  }

  /** Saves a memory whose response is the text. */
  remember(text, options = {}) {
    return this.trpc.memories.add.mutate({
      prompt: 'Note this.',
      thought: 'Noting it.',
      response: text,
      sessionId: 'session',
      ...options,
    });
  }

  /** The responses of every memory that it can read, sorted. */
  async remembered() {
    const texts = [];
    for (let cursor; cursor !== null;) {
      const page = await this.trpc.memories.sessions.query({ cursor, limit: 200 });
      cursor = page.nextCursor;
      for (const { sessionId, scope, memoryCount } of page.items) {
        for (let offset = 0; offset < memoryCount; offset += 1000) {
          const { memories } = await this.trpc.memories.ofSession.query({
            sessionId,
            scope,
            offset,
            limit: 1000,
          });
          texts.push(...memories.map(({ response }) => response));
        }
      }
    }
    return texts.sort();
  }

  async recall(query, options = {}) {
    return (await this.trpc.memories.search.query({ query, ...options })).results.map(
      ({ response }) => response,
    );
  }

  /** Goes through next-auth as a browser does. */
  async signIn(email, secret = password) {
    const csrf = await fetch(`${this.url}/api/auth/csrf`);
    const answer = await fetch(`${this.url}/api/auth/callback/credentials`, {
      method: 'POST',
      headers: { cookie: cookiesOf(csrf) },
      body: new URLSearchParams({
        csrfToken: (await csrf.json()).csrfToken,
        email,
        password: secret,
        json: 'true',
      }),
    });
    const error = new URL((await answer.json()).url).searchParams.get('error');
    if (error) throw new Error(error);
    return new Caller(this.url, { cookie: cookiesOf(answer), origin: this.url });
  }
}
