import { Refusal } from '@/server/core/errors';
import type { Settings } from '@/server/core/settings';

/** What came back, whatever the status. */
export interface Answer<Body> {
  status: number;
  text: string;
  body: Body;
}

/** Calls this server's public doors over HTTP, as any client would. */
export class OwnApi {
  constructor(
    private readonly settings: Pick<Settings, 'ownUrl' | 'url'>,
    private readonly credentialHeaders: Record<string, string>,
  ) {}

  withToken(token: string) {
    return new OwnApi(this.settings, { authorization: `Bearer ${token}` });
  }

  async send<Body>(method: string, path: string, json?: object): Promise<Answer<Body>> {
    const response = await fetch(this.settings.ownUrl + path, {
      method,
      headers: {
        ...this.credentialHeaders,
        origin: this.settings.url,
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
      },
      body: json && JSON.stringify(json),
    });
    const text = await response.text();
    // MCP answers a client of the older revisions with one server-sent event.
    return { status: response.status, text, body: JSON.parse(/^data: (.*)$/m.exec(text)?.[1] ?? text) };
  }

  /** A REST call that has to succeed. */
  async rest<Body>(method: string, route: string, json?: object): Promise<Body> {
    const { status, body } = await this.send<Body & { message: string }>(method, `/api/v1${route}`, json);
    if (status === 200) return body;
    throw new Refusal('SERVICE_UNAVAILABLE', `${method} ${route} answered ${status}: ${body.message}`);
  }

  tool(name: string, input: object) {
    return this.send('POST', '/mcp', {
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name, arguments: input },
    });
  }

  async *tenants(query = '') {
    for (let cursor: string | null = ''; cursor !== null;) {
      const route: string = `/tenants?limit=200&${query}${cursor && `&cursor=${cursor}`}`;
      const page = await this.rest<{
        items: { slug: string; createdAt: string }[];
        nextCursor: string | null;
      }>('GET', route);
      yield* page.items;
      cursor = page.nextCursor;
    }
  }
}
